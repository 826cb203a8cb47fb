import time
from contextlib import suppress

import pytest

from novinka.formats.deadline import within


def busy(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def test_work_that_swallows_an_interruption_is_still_stopped():
    def stubborn():
        with suppress(BaseException):  # as Python does in a finalizer
            busy(20)
        busy(20)

    with pytest.raises(TimeoutError):
        within(0.01, stubborn)


def test_no_interruption_arrives_after_the_answer():
    for step in range(200):
        with suppress(TimeoutError):
            assert within(0.002 + step / 20_000, lambda: busy(0.006) or "done") == "done"
    busy(0.3)
