"""What every format's reader returns."""

from dataclasses import dataclass, field

from albumtool.errors import PhotoError
from albumtool.photos.metadata.exif import Exif

Span = tuple[int, int]  # where some of a file's bytes start and end


@dataclass(frozen=True)
class Layout:
    size: tuple[int, int]  # as the decoder delivers it
    orientation: int = 1  # the EXIF turn that is still to be made after decoding
    exif: Exif = field(default_factory=Exif.parse)
    xmp: bytes = b""
    video_colour: tuple[int, int] | None = None  # codes of primaries and transfer, if no profile
    has_iptc: bool = False

    @property
    def upright_size(self) -> tuple[int, int]:
        width, height = self.size
        return (height, width) if self.orientation >= 5 else (width, height)


def cut_short() -> PhotoError:
    return PhotoError("incomplete: the file is cut short; copy it again")
