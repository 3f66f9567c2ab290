import gc

import pytest

from albumtool.system.memory import rare_collections


def test_the_callers_settings_come_back_however_calls_overlap():
    before = gc.get_threshold()
    gc.set_threshold(600, 9, 8)
    try:
        first, second = rare_collections(), rare_collections()
        first.__enter__(), second.__enter__()
        assert gc.get_threshold()[0] > 600
        first.__exit__(None, None, None), second.__exit__(None, None, None)
        with pytest.raises(ZeroDivisionError), rare_collections():
            _ = 1 / 0
        assert gc.get_threshold() == (600, 9, 8)
    finally:
        gc.set_threshold(*before)
