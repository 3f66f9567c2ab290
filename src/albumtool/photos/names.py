"""What a file's name says: its kind, and which shot it belongs to."""

import re
from typing import NamedTuple

from albumtool.system.spelling import lowered

MANIFEST_NAME = ".albumtool.json"
PRIVATE_FOLDER = "Private"  # in an organized library
HIGHLIGHTS = "Highlights"  # the folder of them inside an event's


def _suffixes(words: str) -> frozenset[str]:
    return frozenset("." + word for word in words.split())


JPEG = _suffixes("jpg jpeg jpe jfif mpo insp")
HEIF = _suffixes("heic heif hif")
RAW = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf ori pef raf raw rw2 "
    "rwl sr2 srf srw x3f"
)
STILL = JPEG | HEIF | RAW | _suffixes("avif bmp gif jxl png tif tiff webp")
TURNED_BY_CONTAINER = HEIF | _suffixes("avif jxl")
LIVE_VIDEO = _suffixes("mov mp4 mp")
VIDEO = LIVE_VIDEO | _suffixes(
    "360 3g2 3gp 3gpp asf avi braw crm divx dv flv insv lrf lrv m2t m2ts m2v m4v mjpeg mjpg mkv "
    "mod mpe mpeg mpg mts mxf nev ogv qt r3d tod ts vob webm wmv"
)
PROXY = _suffixes("lrv lrf")  # small copies of a video
SIDECAR = _suffixes("xmp aae json dop pp3 thm srt")
UNSUPPORTED = _suffixes(
    "bay cap eip exr gpr hdr heics ico j2k jp2 jpf jps jpx jxr mdc pcd pct pcx pgm pict "
    "ppm psb psd ptx pxn rwz svg tga wdp xcf"
)

# What operating systems, NAS boxes and catalogue programs leave among photos: indexes, previews
# and waste baskets. Anything else may be the user's, however it is named.
_LITTER = re.compile(
    r"\._.*|\.albumtool(\.json|\.lock|-(partial|clean)-.*)|.*\.lrdata|icon\r|__macosx|lost\+found"
    r"|\.(ds_store|localized|apdisk|apple(double|db|desktop)|volumeicon\.icns|fseventsd)"
    r"|\.(spotlight-v100|temporaryitems|documentrevisions-v100|metadata_never_index.*)"
    r"|\.(trash|trashes|trash-\d+|trashed-\d+-.*|recycle|nomedia|directory|thumbnails|snapshots?)"
    r"|#(recycle|snapshot)|\.?@(eadir|recently-snapshot|recycle|sharebin|__thumb)"
    r"|desktop\.ini|(eh)?thumbs\.db|system volume information|\$recycle\.bin"
    r"|s-1-5-\d+(-\d+)*",  # one user's waste basket, inside Windows XP's RECYCLER
    re.IGNORECASE | re.DOTALL,
)
_HIDDEN = re.compile(r"\.[^. ]")  # "...and then" is a sentence

# Google Photos writes "-edited" in the language of the account.
_EDITS = (
    "edited|bearbeitet|modifié|editado|editada|ha editado|editat|modificato|bewerkt|edytowane|"
    "redigerad|redigert|redigeret|muokattu|upraveno|szerkesztett|düzenlendi|изменено|編集済み|"
    "수정됨|已修改|已編輯"
)
_EDIT_WORDS = rf"[-_](?:{_EDITS})"
_CLIPPED_STEMS = (46, 47)  # Takeout cuts a name to 51 characters, even inside those words
_CLIPPED_EDIT = re.compile(r"-([^-(]*)(\(\d+\))?\Z")
# iCloud's website, and the Photos app inside its library, add these to a Live Photo's video.
_LIVE_ENDING = re.compile(r"_hevc(?=(?: ?\(\d+\))?\Z)|(?<=-[0-9a-f]{12})_3\Z")
_GOPRO = re.compile(r"^g[hl](?=\d{6})")  # GL010042.LRV goes with GH010042.MP4 or GX010042.MP4
_COUNTER = re.compile(r"[a-z_ -]+\d{0,3}?(\d{1,4})", re.ASCII | re.IGNORECASE)
_SECOND_OF_ITS_NAME = re.compile(r"(?:-\d{1,2}| \d| ?\(\d+\))\Z")
_DARKTABLE_VERSION = re.compile(r"(.+)_\d\d(\.\w+\.xmp)", re.IGNORECASE | re.DOTALL)
_PIXEL_WORDS = r"(?:\.raw-\d\d)?(?:\.mp)?(?:\.cover|\.original)?"
_SCAN_SIDE = r"(?<=_\d{4})_[ab]"  # a print scanner's correction, and the print's back
_OF_A_PRINT = re.compile(rf"{_SCAN_SIDE}\Z")
_PICK_NUMBER = r"(?:\d+[a-z]*_)?"  # before the names in a summary folder
_EDITED = re.compile(rf"{_EDIT_WORDS}(?=(?:\(\d+\))?$)")
_APPLE_VERSION = re.compile(rf"({_PICK_NUMBER}img_)([eo])(?=\d{{4}})")  # IMG_E1234 edits IMG_1234
_PIXEL = re.compile(rf"{_PICK_NUMBER}pxl_")
_PIXEL_VERSION = re.compile(rf"{_PIXEL_WORDS}$")
_VERSION = re.compile(
    rf"(?<=[^ .]){_PIXEL_WORDS}(?:{_EDIT_WORDS}|{_SCAN_SIDE})?(?:\(\d{{1,4}}\))?\Z", re.IGNORECASE
)


class Name(NamedTuple):
    stem: str
    suffix: str  # in lower case
    shot: str  # shared by the files of one shot in a folder
    edited: bool
    is_back: bool = False  # of a scanned print

    @property
    def rank(self) -> tuple[bool, bool, bool, bool]:
        """Of the stills of one shot, the least stands for it."""
        suffix = self.suffix
        return (
            suffix in RAW or self.is_back,
            not self.edited,
            suffix not in JPEG,
            suffix not in HEIF,
        )


def split_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def parse_name(name: str) -> Name:
    stem, suffix = split_suffix(name)
    shot, edits = _EDITED.subn("", lowered(stem))
    if not edits and len(shot) >= _CLIPPED_STEMS[0]:
        shot, edits = _without_clipped_edit(shot)
    if suffix in LIVE_VIDEO:
        shot = _LIVE_ENDING.sub("", shot)
    if suffix not in STILL:
        shot = _GOPRO.sub("gx", shot)
    if apple := _APPLE_VERSION.match(shot):
        shot, edits = apple[1] + shot[apple.end() :], edits or apple[2] == "e"
    elif _PIXEL.match(shot):
        shot = _PIXEL_VERSION.sub("", shot)
    return Name(stem, suffix, shot, bool(edits))


def _without_clipped_edit(stem: str) -> tuple[str, bool]:
    cut = _CLIPPED_EDIT.search(stem)
    is_cut = cut and cut.end(1) in _CLIPPED_STEMS
    if cut and is_cut and any(word.startswith(cut[1]) for word in _EDITS.split("|")):
        return stem[: cut.start()] + (cut[2] or ""), True
    return stem, False


def print_of(shot: str) -> str:
    """x_0001 for x_0001_a and x_0001_b, which are its versions only if it exists."""
    return _OF_A_PRINT.sub("", shot) if shot.endswith(("_a", "_b")) else shot


def first_version(sidecar: str) -> str:
    """x.jpg.xmp for x_01.jpg.xmp, in which darktable keeps a second version of x.jpg."""
    match = _DARKTABLE_VERSION.fullmatch(sidecar)
    return match[1] + match[2] if match else sidecar


def unnumbered(stem: str) -> str:
    """x for x(1), x (1), x-1 and x 2, as exports number the files whose names collide."""
    return _SECOND_OF_ITS_NAME.sub("", stem)


def shot_of(name: str) -> str:
    """`Name.shot`, also for a sidecar such as x.jpg.xmp."""
    outer = parse_name(name)
    inner = parse_name(outer.stem) if outer.suffix in SIDECAR else outer
    return (inner if inner.suffix in STILL or inner.suffix in VIDEO else outer).shot


def split_version(stem: str) -> tuple[str, str]:
    """("x", "-edited(1)"): what the files of a shot share, and the ending that tells them apart."""
    version = _VERSION.search(stem)
    return (stem[: version.start()], version[0]) if version else (stem, "")


def is_litter(name: str) -> bool:
    return _LITTER.fullmatch(name) is not None


def is_hidden(name: str) -> bool:
    return _HIDDEN.match(name) is not None


def is_clutter(name: str) -> bool:
    """Not read as part of an album."""
    return is_hidden(name) or is_litter(name)


def is_video(name: str) -> bool:
    return split_suffix(name)[1] in VIDEO


def counter_in(stem: str) -> int | None:
    """A camera's running number: 42 in IMG_0042, MVI_0042 and GoPro's GH010042."""
    match = _COUNTER.fullmatch(stem)
    return int(match[1]) if match else None


def is_photo_or_video(name: str) -> bool:
    suffix = split_suffix(name)[1]
    return suffix in STILL or suffix in UNSUPPORTED or suffix in VIDEO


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
