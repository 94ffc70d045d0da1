"""Move through the decompressed bytes of an archive while holding few of them."""

import bisect

from webstemma.archive.compression import Codec, Fault, Piece, Window, pieces
from webstemma.archive.headers import LONGEST_HEADER, find_record


class Stream:
    """Reads one run at a time (see `compression.pieces`). Positions count from the run's start."""

    def __init__(self, window: Window, codec: Codec | None, start: int) -> None:
        self.window, self.codec = window, codec
        self.run = start
        """Where in the file the run starts."""
        self.data, self.start, self.stop = b"", 0, 0
        """The decompressed bytes in memory, and the positions at which they start and stop."""
        self.ended = True
        """Whether `stop` is the end of the run."""
        self.fault: Fault | None = None
        self._restart(start)

    def _restart(self, at: int) -> None:
        self._marks = [(0, at)]
        """Pairs of a position in the run and its place in the file, which `place` interpolates."""
        self._pieces = pieces(self.window, self.codec, at)
        self._ahead = next(self._pieces, None)

    def _take(self) -> bytes:
        run, data, self.fault, reached = self._ahead or Piece(None, b"", None, self.window.stop)
        if run is not None:
            self._marks = [(0, run)]
        self._marks.append((self._marks[-1][0] + len(data), reached))
        self._ahead = ahead = next(self._pieces, None)
        self.ended = ahead is None or ahead[0] is not None
        return data

    def next_run(self) -> bool:
        while not self.ended:
            self._take()
        if self._ahead is None:
            return False
        self.run = self._ahead[0] or 0
        self.data = self._take()
        self.start, self.stop = 0, len(self.data)
        return True

    def hold(self, start: int, stop: int) -> None:
        """Bring this stretch into `data`, or as much of it as the run has."""
        if start < self.start or (self.codec is None and start > self.stop and not self.ended):
            at = 0 if self.codec else min(start, self.window.stop - self.run)
            self._restart(self.run + at)
            self.data, self.start, self.stop, self.ended = b"", at, at, False
        if self.stop >= stop or self.ended:
            return
        parts = [self.data[start - self.start :]]
        while self.stop < stop and not self.ended:
            data = self._take()
            if self.stop + len(data) > start:
                parts.append(data[max(0, start - self.stop) :])
            self.stop += len(data)
        self.data, self.start = b"".join(parts), min(start, self.stop)

    def place(self, at: int) -> int:
        """Return where in the file a position lies. In a compressed piece, that is an estimate."""
        if self.codec is None or not at:
            return self.run + at
        after = min(bisect.bisect(self._marks, (at, 0)), len(self._marks) - 1)
        (start, first), (stop, last) = self._marks[after - 1], self._marks[after]
        return first + (last - first) * (min(at, stop) - start) // max(1, stop - start)

    def read(self, start: int, stop: int) -> bytes:
        self.hold(start, stop)
        return self.data[start - self.start : stop - self.start]

    def find_record(self, start: int, keep: int = 0) -> int | None:
        """Return where the next record starts. `start` stays in memory for `keep` bytes."""
        at = start
        while True:
            self.hold(start if at - start <= keep else at, at + 2 * LONGEST_HEADER)
            found = find_record(self.data, at - self.start)
            if found is not None:
                return self.start + found
            if self.ended:
                return None
            at = self.stop - LONGEST_HEADER
