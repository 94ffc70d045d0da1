import subprocess
import sys

PEAK_GROWTH = """
import resource, polars as pl
from webstemma.corpus.settings import Comparison
from webstemma.corpus.documents import text_hashes

def peak_after(chunks):
    for _ in range(chunks):
        pages = pl.DataFrame({"text": ["word " * 2000] * 500})
        text_hashes(pages.with_columns(navigation=pl.lit([], pl.List(pl.UInt32))), Comparison())
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

before = peak_after(10)
print(peak_after(100) / before)
"""


def test_the_text_of_earlier_chunks_is_not_kept():
    assert float(subprocess.check_output([sys.executable, "-c", PEAK_GROWTH])) < 1.5
