import threading

import pytest

from webstemma.core.jobs.launcher import SPARE_VARIABLE
from webstemma.core.jobs.threads import in_threads, pieces_at_once


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv(SPARE_VARIABLE, "3")


def test_pieces_run_side_by_side_in_order_and_only_a_few_are_read_ahead():
    together, read = threading.Barrier(3, timeout=30), []

    def square(number):
        if number < 3:
            together.wait()
        return number**2

    pieces = (read.append(number) or number for number in range(500))
    for number, result in enumerate(in_threads(square, pieces)):
        assert result == number**2
        assert len(read) <= number + pieces_at_once()
    assert number == 499


def test_an_error_in_a_thread_ends_the_job():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, [2, 1, 0, 3]))
