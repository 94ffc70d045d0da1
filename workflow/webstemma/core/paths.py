"""Where the files that ship beside the library are, in a wheel or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
CHECKOUT = PACKAGE / "checkout" if (PACKAGE / "checkout").is_dir() else PACKAGE.parents[1]
RESOURCES = CHECKOUT / "resources"
SNAKEFILE = str(CHECKOUT / "Snakefile")

OUTDATED = ".outdated"
"""The folder in which a results folder keeps what no longer matches the config."""

COMPILING_VARIABLE = "WEBSTEMMA_COMPILING"
"""Names the file that a job creates when it has to compile a kernel, so that the run can say so."""
