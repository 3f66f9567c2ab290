"""LibRaw, in processes of its own.

It prints to stderr about damaged data, rawpy cannot turn that off, and a crash or an endless loop
in it would cost the whole album. A process serves file after file: starting one takes longer than
reading a RAW's header.
"""

import atexit
import threading
from typing import Any, NamedTuple

from albumtool.errors import PhotoError
from albumtool.photos import libraw_worker
from albumtool.system.processes import OtherProcess, ProcessLost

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


_Worker = OtherProcess[tuple[str, bytes], tuple[str | None, Any]]
_idle: list[_Worker] = []


def _reply(job: str, data: bytes) -> tuple[str | None, Any]:
    try:
        worker, tries = _idle.pop(), 2  # an earlier file may be to blame for a crash
    except IndexError:
        worker, tries = OtherProcess(libraw_worker.reply), 1
    is_overdue = threading.Event()

    def give_up() -> None:
        is_overdue.set()
        worker.kill()

    for _ in range(tries):
        timer = threading.Timer(PATIENCE[job], give_up)
        timer.start()
        try:
            reply = worker.ask((job, data))
            _idle.append(worker)
            return reply
        except ProcessLost:
            if is_overdue.is_set():
                raise PhotoError("damaged: LibRaw did not finish with it") from None
        finally:
            timer.cancel()
    raise PhotoError("damaged: LibRaw crashed on it")


def _ask(job: str, data: bytes) -> Any:
    error, answer = _reply(job, data)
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
        _idle.pop().close()
