"""Whether a folder's name is the owner's, or one that a camera, app or backup gave it."""

import re
import unicodedata
from pathlib import Path

from albumtool.photos.export_parts import in_other_parts, is_export_top
from albumtool.photos.files import names_in
from albumtool.photos.metadata.folder_names import COPYING, in_folder
from albumtool.photos.metadata.spelled_dates import MONTHS
from albumtool.system.spelling import lowered

# A name made of these words, numbers and dates alone says nothing of its photos.
_EMPTY_WORDS = frozenset(
    """a album albums alle all and animated archive archived archives assets attachments avchd bdmv
    best bilder bluetooth bureau burst card clip clips converted copies copy daily data de delete
    del der des desktop developed di dir documents drive dropbox du edit edited edits event events
    everyday family favorites favourites file files folder foto fotos from full gallery google heic
    highlights home image imagenes images img immagini inbox jpeg jpg keep keepers la large library
    live loose low main masters media memories messenger misc miscellaneous mixed more movie movies
    my nas neuer new nouveau dossier of old onedrive one ordner original originals other others out
    output panorama panoramas part photo photos pic pics picture pictures png portrait posts private
    processed random raw raws received recent recents res resized roll root saved screen screenshot
    screenshots sd selected selects selfie selfies sent shared shots signal small snapchat sort
    sorted stream stuff sub subfolder telegram temp test the tif tiff tmp to todo two undated
    unnamed unreadable unsorted untitled various viber vid video videos von wallpaper wallpapers web
    wechat weixin whatsapp zip""".split()  # noqa: SIM905
)
# A folder for one device holds whatever that device took.
_DEVICE = re.compile(
    r"(?<![a-z])(?:dcim|i?phone|ipad|handy|mobile|android|pixel|galaxy|samsung|cam(?:era|corder)?s?"
    r"|kamera\w*|dslr|canon|nikon|sony|lumix|fujifilm|gopro|dji|drone|sdcard|laptop)(?![a-z])"
    r"|^\d{3}[a-z_][a-z0-9_]{4}$"  # DCF, as in 100CANON
    r"|^[0-9a-f-]{16,}$|\.\w+library$|^data-download|^your_"
    r"|^(?:[a-z]{1,9}[-_]?)?\d{8}[-_]?\d{6}\w*$"  # a time to the second, as a file is named
)
_YEAR, _NUMBER = r"(?:19|20)\d\d", r"[0-3]?\d(?:st|nd|rd|th)?"
_MONTH = rf"(?:{'|'.join(MONTHS)})\.?"
_A_DATE = (
    rf"{_YEAR}(?:[01]\d[0-3]\d|(?:[-. ][01]\d)(?:[-. ][0-3]\d)?"
    rf"|[-.]\d[-.]\d\d?|[-., ]+{_MONTH}(?: {_NUMBER})?)"
    rf"|(?:{_NUMBER}[-.]){{1,2}}{_YEAR}|\d\d-\d\d-\d\d"
    rf"|(?:{_NUMBER}[-. ]+)?{_MONTH}[-, ]*(?:{_NUMBER}[-, ]+)?{_YEAR}|(?<!of ){_YEAR}"
)
_DATE = re.compile(
    rf"(?<!\w)(?:{_A_DATE})(?: ?(?:to|bis|-|\u2013) ?(?:{_A_DATE}|\d\d))?(?!\w)", re.I
)
_YEAR_SIGN = re.compile(rf"{_YEAR} ?[年년]")
_RECORD = re.compile(r"[^\d.]+(?:\(\d+\))?\.json")
_WORD = re.compile(r"[^\W\d_]+")


def is_a_title(name: str) -> bool:
    return any(word not in _EMPTY_WORDS for word in _words(name))


def title_in(name: str) -> str | None:
    """The owner's words without their date, if there are any."""
    words = _DATE.sub(" ", unicodedata.normalize("NFC", name).replace("_", " "))
    words = " ".join(re.sub(r"\(\W*\)|\[\W*\]", "", words).split()).strip(" -,.\u2013\u2014")
    return words if is_a_title(name) and is_a_title(words) else None


def is_made_by_hand(name: str) -> bool:
    """Also true of a dull name, such as "Album 3", whose photos still belong together."""
    return is_a_title(name) or (bool(_words(name)) and re.search(r"\D\d{1,3}$", name) is not None)


def is_generated(folder: Path, is_long: bool) -> bool:
    """Whether its place shows that a device or service named it. `is_long`: days of photos."""
    name = folder.name
    if is_export_top(folder.parent.name) and "google" in name.lower():
        return True
    if any(outer.name.upper() == "DCIM" for outer in folder.parents[:3]):
        return name.isupper() and " " not in name and not in_folder(folder)
    if not (re.search(_YEAR, name) and is_export_top(folder.parent.parent.name)):
        return False
    # Takeout's year folders say "photos of" in the words of the folder that holds them.
    words, outer = _WORD.findall(lowered(name)), lowered(folder.parent.name)
    says_photos = any(len(word) > 3 and word[:4] in outer for word in words)
    if len(words) <= 2 and (says_photos or _YEAR_SIGN.search(name)) and not _has_a_record(folder):
        return True
    return len(words) > 1 and is_long and not _has_a_record(folder)


def _has_a_record(folder: Path) -> bool:
    """An album has its metadata.json, in its own language and in any part of the export."""
    parts = (folder, *in_other_parts(folder, names_in))
    return any(_RECORD.fullmatch(name) for part in parts for name in names_in(part))


def _words(name: str) -> list[str]:
    name = lowered(name)
    if _DEVICE.search(name) or COPYING.search(name):
        return []
    words = (word for word in _WORD.findall(name) if len(word) > 1 or not word.isascii())
    return [word for word in words if word not in MONTHS]
