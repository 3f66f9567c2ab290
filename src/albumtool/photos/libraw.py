"""LibRaw, in processes of its own.

It prints to stderr about damaged data, rawpy cannot turn that off, and a crash or an endless loop
in it would cost the whole album. A process serves file after file: starting one takes longer than
reading a RAW's header.
"""

import atexit
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from albumtool.errors import PhotoError

_SCRIPT = Path(__file__).with_name("libraw_worker.py")
PATIENCE = {"sensor": 60, "preview": 60, "half": 600, "full": 600}  # seconds for each job


class Sensor(NamedTuple):
    width: int
    height: int
    pixel_aspect: float
    flip: int


class Bitmap(NamedTuple):
    mode: str  # Pillow's
    size: tuple[int, int]
    pixels: bytes


def sensor(data: bytes) -> Sensor:
    return Sensor(*_ask("sensor", data))


def preview(data: bytes) -> bytes | Bitmap:
    """The camera's own picture: a JPEG file, or pixels."""
    answer = _ask("preview", data)
    return answer if isinstance(answer, bytes) else Bitmap(*answer)


def develop(data: bytes, half_size: bool) -> Bitmap:
    """The picture as it lies on the sensor, with the camera's white balance."""
    return Bitmap(*_ask("half" if half_size else "full", data))


class _Worker:
    def __init__(self) -> None:
        self.is_used = False
        self._timed_out = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C must not look like a damaged file
        )

    def ask(self, job: str, data: bytes) -> tuple[str | None, Any] | None:
        """The name of the exception, if any, and the answer. None if the process died."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        timer = threading.Timer(PATIENCE[job], self._give_up)
        timer.start()
        reply = None
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                pickle.dump((job, data), requests)
                requests.flush()
                reply = pickle.load(answers)
        finally:
            timer.cancel()
            if reply is None:
                self.stop()
        if reply is None and self._timed_out:
            raise PhotoError("damaged: LibRaw did not finish with it")
        return reply

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass

    def _give_up(self) -> None:
        self._timed_out = True
        self._process.kill()


_idle: list[_Worker] = []


def _ask(job: str, data: bytes) -> Any:
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    reply = worker.ask(job, data)
    if reply is None and worker.is_used:  # an earlier file may be to blame
        worker = _Worker()
        reply = worker.ask(job, data)
    if reply is None:
        raise PhotoError("damaged: LibRaw crashed on it")
    worker.is_used = True
    _idle.append(worker)
    error, answer = reply
    if error is None:
        return answer
    if error == "ImportError":
        raise ImportError(answer)
    if error == "MemoryError":
        raise MemoryError
    if error == "LibRawFileUnsupportedError" and job == "sensor":
        raise PhotoError("not a kind of RAW file that LibRaw can read")
    raise PhotoError("incomplete, damaged or unsupported: the sensor data cannot be read")


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()
