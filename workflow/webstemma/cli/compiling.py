"""While a run compiles its kernels: say so, and have a spare core compile what it needs later."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from webstemma.core.paths import COMPILING_VARIABLE

NOTICE = "Compiling some code for this machine, which slows this run. Later runs reuse it."


class CompilerWatch:
    """Tells the user once that the run is compiling code, and puts any spare core to that work.

    A job creates the file `sign` when it starts to compile a kernel, and this class watches for it.
    """

    def __init__(self, sign: Path, say: Callable[[str], None], has_spare_core: bool) -> None:
        self._sign, self._say, self._has_spare_core = sign, say, has_spare_core
        self._ended = threading.Event()
        with suppress(OSError):
            sign.unlink()
        os.environ[COMPILING_VARIABLE] = str(sign)
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._ended.set()
        self._thread.join(1)

    def _watch(self) -> None:
        while not self._sign.exists():
            if self._ended.wait(0.1):
                return
        self._say(NOTICE)
        if self._has_spare_core:
            # The first jobs all need the same kernels, so all but one of them are idle for now.
            command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as compiler:
                self._ended.wait()
                compiler.terminate()


def compile_aligner() -> None:
    """Align two made-up texts, since the aligner has nearly half of all the code to compile."""
    from webstemma.provenance.pairwise import align

    words = [f"word{number}" for number in range(400)]
    # The copy starts verbatim, and goes on with every fourth word changed.
    copy = [word if at < 100 or at % 4 else "other" for at, word in enumerate(words)]
    align(" ".join(words), " ".join(copy))


if __name__ == "__main__":
    compile_aligner()
