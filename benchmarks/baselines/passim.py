"""The passages that one site took from another, by passim on local Spark: TEXTS OUT.

It runs `seriatim`, passim's command for one best source of each passage, which is less work than
all pairs. It also stops before passim clusters the passages. The thresholds are passim's defaults.
"""

import os
import shutil
import subprocess
import sys

MISSING = """\
passim was not found, so its row is left out. It needs Java and an environment of its own:
  pip install git+https://github.com/dasmiq/passim.git
Then put its command `seriatim` on PATH, or name that file in WEBSTEMMA_TEST_SERIATIM.
The package that PyPI calls passim is unrelated."""

PASSAGES = "tmp/extents.parquet"
"""Where in OUT passim leaves the passages."""

# Spark would merge small partitions, which leaves passim's costly alignment on one core.
SPARK = (
    "--master local[*] --driver-memory 8g --conf spark.ui.enabled=false"
    " --conf spark.sql.adaptive.coalescePartitions.enabled=false"
)


def seriatim() -> str | None:
    return shutil.which(os.environ.get("WEBSTEMMA_TEST_SERIATIM", "seriatim"))


def main(texts: str, out: str) -> None:
    command = [
        seriatim() or sys.exit(MISSING),
        *("--fields", "date(date) as day", "xxhash64(series) as gid"),
        *("--filterpairs", "day < day2 AND gid <> gid2"),
        *("--to-extents", texts, out),
    ]
    subprocess.run(command, check=True, env={"SPARK_SUBMIT_ARGS": SPARK, **os.environ})


if __name__ == "__main__":
    main(*sys.argv[1:])
