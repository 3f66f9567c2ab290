"""What a file's name says: its kind, and which shot it belongs to."""

import re
import unicodedata
from typing import NamedTuple


def _suffixes(words: str) -> frozenset[str]:
    return frozenset("." + word for word in words.split())


JPEG = _suffixes("jpg jpeg jpe jfif mpo")
HEIF = _suffixes("heic heif hif")
RAW = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf ori pef raf raw rw2 "
    "rwl sr2 srf srw x3f"
)
STILL = JPEG | HEIF | RAW | _suffixes("avif bmp gif png tif tiff webp")
LIVE_VIDEO = _suffixes("mov mp4 mp")
VIDEO = LIVE_VIDEO | _suffixes("3g2 3gp avi flv lrv m2ts m4v mkv mod mpeg mpg mts webm wmv")
SIDECAR = _suffixes("xmp aae json dop pp3")
UNSUPPORTED = _suffixes("exr ico j2k jp2 jxl jxr psb psd svg tga xcf")

# What file systems, NAS boxes and catalogue programs leave among photos.
_CLUTTER = frozenset(
    {
        "#recycle",
        "#snapshot",
        "$recycle.bin",
        "@eadir",
        "@recently-snapshot",
        "@recycle",
        "@sharebin",
        "@__thumb",
        "__macosx",
        "desktop.ini",
        "ehthumbs.db",
        "icon\r",
        "lost+found",
        "recycler",
        "system volume information",
        "thumbs.db",
    }
)

# Google Photos writes "-edited" in the language of the account.
_EDITED = re.compile(
    r"-(?:edited|bearbeitet|modifié|editado|editada|ha editado|editat|modificato|bewerkt|"
    r"edytowane|redigerad|redigert|redigeret|muokattu|upraveno|szerkesztett|düzenlendi|"
    r"изменено|編集済み|수정됨|已修改|已編輯)(?=(?:\(\d+\))?$)"
)
_APPLE_VERSION = re.compile(r"img_([eo])(?=\d{4})")  # IMG_E1234 is the edit of IMG_1234
_PIXEL_VERSION = re.compile(r"(?:\.raw-\d\d)?(?:\.mp)?(?:\.cover|\.original)?$")


class Name(NamedTuple):
    stem: str
    suffix: str  # in lower case
    shot: str  # shared by the files of one shot in a folder
    edited: bool

    @property
    def rank(self) -> tuple[bool, bool, bool, bool]:
        """Of the stills of one shot, the least stands for it."""
        suffix = self.suffix
        return suffix in RAW, not self.edited, suffix not in JPEG, suffix not in HEIF


def fold(text: str) -> str:
    """One spelling for names that differ in letter case or, as macOS writes them, in accents."""
    return unicodedata.normalize("NFC", text).lower()


def split_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def parse_name(name: str) -> Name:
    stem, suffix = split_suffix(name)
    shot, edits = _EDITED.subn("", fold(stem))
    if apple := _APPLE_VERSION.match(shot):
        shot, edits = "img_" + shot[apple.end() :], edits or apple[1] == "e"
    elif shot.startswith("pxl_"):
        shot = _PIXEL_VERSION.sub("", shot)
    return Name(stem, suffix, shot, bool(edits))


def is_clutter(name: str) -> bool:
    lower = name.lower()
    return name.startswith(".") or lower in _CLUTTER or lower.endswith(".lrdata")


def why_unused(name: str) -> str:
    """The reason to leave out a file that is no photo and belongs to none."""
    suffix = split_suffix(name)[1]
    if suffix in VIDEO:
        return "a video"
    if suffix in SIDECAR:
        return "a sidecar that belongs to no one photo"
    if suffix in UNSUPPORTED:
        return f"{suffix} pictures are not supported"
    return "not a photo"


_DIGITS = re.compile(r"([0-9]+)")


def natural_key(path: str) -> tuple[list[str | int], str]:
    """Sorts 2.jpg before 10.jpg, in any letter case."""
    parts = _DIGITS.split(path.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path
