"""When a host may next be asked. All of collecting's waiting is done here."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from webstemma.collect.http.problems import Stopped
from webstemma.core.storage.files import write_whole

HOUR = 3600
REPORT_SECONDS = 10


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 1.5 * HOUR else f"{seconds / HOUR:,.1f} hours"


class Stopwatch:
    def __init__(self) -> None:
        self._started = self._reported = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def report_is_due(self) -> bool:
        if due := time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported = time.monotonic()
        return due


class Pace:
    """Shared by a client's threads. A pause that the host asked for also binds later jobs."""

    def __init__(self, host: str, delay: float, folder: Path | None) -> None:
        self.delay = delay
        self.throttles = self.errors = 0
        """The failures since the last good answer. `waited` has the seconds paused since then."""
        self.waited = 0.0
        self.closed = False
        # Another run may only just have left the host, so the first request waits too.
        self._last = self._not_before = time.monotonic()
        self._lock = threading.Lock()
        self._file = folder / re.sub(r"[^\w.-]", "_", host) if folder else None
        with suppress(FileNotFoundError, ValueError):
            until, throttles = json.loads(self._file.read_bytes()) if self._file else (0, 0)
            if until > time.time() - HOUR:
                self._not_before, self.throttles = self._last + until - time.time(), throttles

    @contextmanager
    def turn(self, check: Callable[[float], None], from_answer: bool) -> Iterator[None]:
        """Wait until a request is due. `check` is given the seconds to wait, and may raise.

        While the host is failing, the lock stays held so that it gets one request at a time.
        """
        with ExitStack() as alone:
            alone.enter_context(self._lock)
            reached = None
            while (ready := max(self._last + self.delay, self._not_before)) != reached:
                check(pause := max(0, ready - time.monotonic()))
                self._sleep(pause)
                reached = ready
            self._last = time.monotonic()
            if not (self.throttles or self.errors):
                alone.close()
            try:
                yield
            finally:
                if from_answer:
                    self._last = time.monotonic()

    def pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def share(self) -> None:
        if self._file:
            until = time.time() + self._not_before - time.monotonic()
            write_whole(self._file, json.dumps([until, self.throttles]))

    def recover(self) -> None:
        # Only a request that was sent after the last pause shows that the host has recovered.
        if self._not_before <= self._last:
            if self._file and self.throttles:
                self._file.unlink(missing_ok=True)
            self.throttles, self.errors, self.waited = 0, 0, 0

    def _sleep(self, seconds: float) -> None:
        """Sleep a second at a time, so that the threads of an interrupted job end soon."""
        while seconds > 0 and not self.closed:
            time.sleep(min(seconds, 1))
            seconds -= 1
        if self.closed:
            raise Stopped("the run is ending")
