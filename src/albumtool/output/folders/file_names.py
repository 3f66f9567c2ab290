"""Names that are valid and distinct on Linux, macOS and Windows alike."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from albumtool.photos import names
from albumtool.photos.metadata import flickr, takeout
from albumtool.system.spelling import folded

# Three levels of these stay under Windows' 260 characters, with room for the output's own path.
MAX_NAME_BYTES = 80
MAX_ENDING_BYTES = 48

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)
_APPLE_VERSION = re.compile(r"^img_[eo]?(?=\d{4})", re.IGNORECASE)


def safe_name(text: str) -> str:
    """`text` as a visible folder name or file stem."""
    name = _valid(text.lstrip(". ")).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    name = name.rstrip(". ") or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def stem_of(name: str) -> str:
    return names.split_suffix(name)[0]


def stem_for(picture: str, prefix: str = "", number: int = 1) -> str:
    """`01_a (2)-edited` for `a-edited.jpg`: the ending that pairs it with `a.jpg` stays last."""
    base, version = names.split_version(_valid(stem_of(picture)))
    return safe_name(prefix + base) + (f" ({number})" if number > 1 else "") + version


def names_under(stem: str, own: Sequence[str]) -> list[str]:
    """The names of a picture that gets `stem`, and of its companions, given their `own`.

    Each stays as close to its own name as it can while the files still read as one photo.
    """
    picture, *companions = map(_valid, own)
    chosen = {0: stem + picture[len(stem_of(picture)) :]}
    # A Takeout sidecar may be named after any of the other files.
    for index, name in sorted(enumerate(companions, 1), key=lambda each: _is_json(each[1])):
        used = set(map(folded, chosen.values()))
        candidates = _candidates(name, picture, stem, [*chosen.values()])
        chosen[index] = next(preferred for preferred in candidates if folded(preferred) not in used)
    return [chosen[index] for index in range(len(own))]


def _candidates(name: str, picture: str, stem: str, others: Sequence[str]) -> Iterator[str]:
    own_stem, suffix = stem_of(picture), name[len(stem_of(name)) :]
    if stem == own_stem and _reads_as_companion(name, others):
        yield name
    base, version = names.split_version(own_stem)
    start = re.match(_APPLE_VERSION.sub("img_[eo]?", re.escape(base)), name, re.IGNORECASE)
    if start and len((ending := name[start.end() :]).encode()) <= MAX_ENDING_BYTES:
        before, kept, after = stem.removesuffix(version).partition(base)
        preferred = before + (start[0] if kept else "") + after + ending
        if _reads_as_companion(preferred, others):
            yield preferred
    if name.lower().startswith(f"{own_stem.lower()}."):
        ending = name[len(own_stem) :]
        suffix = ending if len(ending.encode()) <= MAX_ENDING_BYTES else suffix
    elif _is_json(name):
        suffix = picture[len(own_stem) :] + suffix
    yield stem + suffix
    yield from (f"{stem}.{number}{suffix}" for number in itertools.count(2))


def _reads_as_companion(name: str, others: Sequence[str]) -> bool:
    if not _is_json(name):
        return names.shot_of(others[0]) in map(names.shot_of, (name, names.first_version(name)))
    if flickr.describes(name, others[0]):
        return True
    key = takeout.sidecar_key(stem_of(name))
    return any(key in takeout.photo_keys(names.parse_name(other)) for other in others)


class Names:
    """The names in use in one folder. No two photos get names that would read as one photo."""

    def __init__(self, existing: Iterable[str] = ()) -> None:
        self._used: set[str] = set()
        self._last_number: dict[str, int] = {}  # keeps 10,000 files called image.jpg linear
        for name in existing:
            self.add(name)

    def add(self, name: str) -> None:
        self._used.update(_keys(name))

    def claim(self, preferred: str) -> str:
        """`preferred` if it is free, or else `preferred (2)` and so on."""
        name, key = preferred, folded(preferred)
        while folded(name) in self._used:
            self._last_number[key] = self._last_number.get(key, 1) + 1
            name = f"{preferred} ({self._last_number[key]})"
        self._used.add(folded(name))
        return name

    def claim_files(self, own: Sequence[str], prefix: str = "") -> list[str]:
        """Free names for a picture and its companions: their `own`, or those with a number."""
        key, number = folded(stem_for(own[0], prefix)), 1
        while True:
            chosen = names_under(stem_for(own[0], prefix, number), own)
            keys = {each for name in chosen for each in _keys(name)}
            if self._used.isdisjoint(keys):
                self._used |= keys
                return chosen
            number = self._last_number[key] = self._last_number.get(key, 1) + 1


def _keys(name: str) -> tuple[str, str]:
    """The name, and the shot that a file of this name is taken to belong to."""
    if _is_json(name):
        photo, counter = takeout.sidecar_key(stem_of(name))
        return folded(name), folded(names.parse_name(photo).shot + counter)
    return folded(name), folded(names.shot_of(name))


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")


def _valid(text: str) -> str:
    return unicodedata.normalize("NFC", _FORBIDDEN.sub("_", text))
