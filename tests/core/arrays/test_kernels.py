import subprocess
import sys

HELPER = """
from webstemma.core.arrays.kernels import inlined

@inlined
def answer():
    return {}
"""
KERNEL = """
from helper import answer
from webstemma.core.arrays.kernels import kernel

@kernel
def ask():
    return answer()

print(ask(), len(ask.stats.cache_hits))
"""


def test_the_cache_notices_an_edit_to_a_helper_in_another_file(tmp_path):
    def run(answer):
        (tmp_path / "helper.py").write_text(HELPER.format(answer))
        command = [sys.executable, "-B", tmp_path / "asking.py"]
        return subprocess.check_output(command, text=True).split()

    (tmp_path / "asking.py").write_text(KERNEL)
    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
