import os
from functools import partial

import pytest

from albumtool.system.processes import map_in_processes


def square_and_process(number):
    return number**2, os.getpid()


def dies_elsewhere(home, number):
    if os.getpid() != home and number == 3:
        os._exit(1)
    return number


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    """Other processes find these functions under the name that pytest gave this module."""
    monkeypatch.syspath_prepend(os.path.dirname(os.path.dirname(__file__)))


def test_results_come_in_order_from_other_processes():
    squares, processes = zip(*map_in_processes(square_and_process, range(200), 2), strict=True)
    assert list(squares) == [number**2 for number in range(200)]
    assert os.getpid() not in processes


def test_the_work_of_a_process_that_dies_is_done_here():
    work = partial(dies_elsewhere, os.getpid())
    assert list(map_in_processes(work, range(10), 2)) == list(range(10))


def test_an_error_is_raised_as_it_is():
    with pytest.raises(ValueError, match="seven"):
        list(map_in_processes(int, ["1", "seven"], 2))
