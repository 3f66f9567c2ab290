"""One spelling for names that differ in letter case or, as macOS writes them, in accents."""

import re
import unicodedata


def lowered(text: str) -> str:
    """To be parsed: the letters stay as they are, so patterns can name them."""
    return unicodedata.normalize("NFC", text).lower()


def folded(name: str) -> str:
    """To be compared: equal for names that some file system takes for the same."""
    return unicodedata.normalize("NFC", name).upper().casefold()


def plain_words(text: str) -> list[str]:
    """To be searched: without letter case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))


def as_typed(name: str) -> str:
    """`folded`, and blind to no-break spaces and wide letters, as a spreadsheet may have them."""
    return folded(unicodedata.normalize("NFKC", name))
