"""Names that are valid and distinct on Linux, macOS and Windows alike."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from albumtool.photos.records import Photo

# Three levels of these stay under Windows' 260 characters, with room for the output's own path.
MAX_NAME_BYTES = 80
MAX_ENDING_BYTES = 48

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)


def safe_name(text: str) -> str:
    """`text` as a visible folder name or file stem."""
    name = _clean(text.lstrip(". "), MAX_NAME_BYTES) or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def folded(name: str) -> str:
    """Equal for names that some file system takes for the same."""
    return unicodedata.normalize("NFC", name).upper().casefold()


def endings(photo: Photo) -> dict[Path, str]:
    """What follows the shared stem in the name of the photo's copy and of each companion's."""
    own = photo.path
    prefix = f"{own.stem}.".lower()
    namesakes = [path for path in photo.companions if path.name.lower().startswith(prefix)]
    wishes = {own: own.suffix} | {path: path.name[len(own.stem) :] for path in namesakes}
    for path in photo.companions:
        # Google Takeout clips a sidecar's name, and gives an edited copy another stem.
        wishes.setdefault(path, own.suffix + ".json" if path.suffix == ".json" else path.suffix)

    chosen: dict[Path, str] = {}
    used: set[str] = set()
    for path, wish in wishes.items():
        if len(wish.encode(errors="replace")) > MAX_ENDING_BYTES:
            wish = path.suffix
        ending = wish = _clean(wish, MAX_ENDING_BYTES)
        number = 1
        while folded(ending) in used:
            number += 1
            ending = f".{number}{wish}"
        used.add(folded(ending))
        chosen[path] = ending
    return chosen


class Names:
    """The stems in use in one folder. No two photos share one, so no sidecar is ambiguous."""

    def __init__(self, existing: Iterable[str] = ()) -> None:
        self._used: set[str] = set()
        self._last_number: dict[str, int] = {}  # keeps 10,000 files called image.jpg linear
        for name in existing:
            self.add(name)

    def add(self, name: str) -> None:
        key = folded(name)
        self._used.add(key)
        self._used.update(key[:end] for end, letter in enumerate(key) if letter == ".")

    def claim(self, wish: str) -> str:
        """`wish` if it is free, or else `wish (2)` and so on."""
        stem, key = wish, folded(wish)
        while folded(stem) in self._used:
            self._last_number[key] = self._last_number.get(key, 1) + 1
            stem = f"{wish} ({self._last_number[key]})"
        self.add(stem)
        return stem


def _clean(text: str, limit: int) -> str:
    text = unicodedata.normalize("NFC", _FORBIDDEN.sub("_", text))
    return text.encode()[:limit].decode(errors="ignore").rstrip(". ")
