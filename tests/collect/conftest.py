import pytest

from webstemma.collect.http import pace


class Clock:
    """Time that passes only in pauses, and at once."""

    now = 0.0

    def monotonic(self):
        return self.now

    def time(self):
        return 1.7e9 + self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pace, "time", clock := Clock())
    return clock
