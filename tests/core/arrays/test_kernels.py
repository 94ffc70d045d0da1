import os
import subprocess
import sys

from webstemma.core.paths import COMPILING_VARIABLE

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


def test_only_one_of_two_processes_compiles_a_kernel_and_gives_the_sign(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "asking.py").write_text(KERNEL)
    command = [sys.executable, "-B", tmp_path / "asking.py"]
    signs = (os.environ | {COMPILING_VARIABLE: str(tmp_path / f"{n}.sign")} for n in range(2))
    both = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for env in signs]
    assert sorted(process.communicate()[0].split() for process in both) == [["1", "0"], ["1", "1"]]
    assert len(list(tmp_path.glob("*.sign"))) == 1
