"""Sheets as a PDF. Typst sets the words in any script; pypdf adds the pictures, one at a time."""

import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any, BinaryIO

import typst
from PIL import Image
from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.errors import PyPdfError
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, StreamObject

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.output.pages.page import legible
from albumtool.output.pages.thumbnails import encoded
from albumtool.output.paper.sheets import INCH, MOST_PPI, Print, Rect, Sheet, Text
from albumtool.output.target import FileKind
from albumtool.photos.colour import srgb_profile
from albumtool.photos.decode import load
from albumtool.progress import Progress
from albumtool.system.workers import map_ahead

_CREATOR = "albumtool, PDF version 1"
_POINTS = 72 / INCH
_LONGEST_TEXT = 300
_QUALITY = 90


def _is_one(file: BinaryIO) -> bool:
    try:
        about = PdfReader(file, strict=True).metadata
    except (PyPdfError, ValueError, LookupError, TypeError):
        return False
    # A program that edits it names itself as the producer.
    return about is not None and about.creator == about.producer == _CREATOR


PDF = FileKind("PDF", _is_one)


def check_fonts(words: str) -> None:
    _typeset((100, 100), [Sheet(texts=[Text(words, Rect(0, 0, 100, 100), 10)])])


def write_pdf(
    title: str,
    size: tuple[float, float],
    sheets: Sequence[Sheet],
    file: IO[bytes],
    progress: Progress,
) -> None:
    writer, profile = PdfWriter(), StreamObject()
    profile.set_data(srgb_profile())
    profile[NameObject("/N")] = NumberObject(3)
    space = ArrayObject([NameObject("/ICCBased"), writer._add_object(profile)])
    placed = [picture for sheet in sheets for picture in sheet.pictures]
    with closing(map_ahead(lambda each: _jpeg(*each), placed)) as jpegs:
        made = iter(range(1, len(placed) + 1))

        def next_jpeg() -> bytes:
            progress.advance("Making the PDF", next(made), len(placed))
            return next(jpegs)

        for sheet, page in zip(
            sheets, PdfReader(io.BytesIO(_typeset(size, sheets))).pages, strict=True
        ):
            pictures = [
                (_Picture(_pixels(*each), space, next_jpeg), each[1]) for each in sheet.pictures
            ]
            _draw(pictures, writer.add_page(page), writer, size[1])
        writer.pdf_header = "%PDF-1.7"
        writer.metadata = {"/Title": legible(title), "/Creator": _CREATOR, "/Producer": _CREATOR}
        writer.write(file)


class _Picture(StreamObject):
    """Its JPEG is made as it is written, so that a long book needs no more memory than a short one.

    pypdf writes its objects in the order in which they were added.
    """

    def __init__(
        self, size: tuple[int, int], space: ArrayObject, jpeg: Callable[[], bytes]
    ) -> None:
        super().__init__()
        self._jpeg = jpeg
        names = {"/Type": "/XObject", "/Subtype": "/Image", "/Filter": "/DCTDecode"}
        numbers = {"/Width": size[0], "/Height": size[1], "/BitsPerComponent": 8}
        self.update({NameObject(key): NameObject(value) for key, value in names.items()})
        self.update({NameObject(key): NumberObject(value) for key, value in numbers.items()})
        self[NameObject("/ColorSpace")] = space

    def write_to_stream(self, stream: Any, *_: Any) -> None:
        self.set_data(self._jpeg())
        super().write_to_stream(stream)
        self.set_data(b"")


def _draw(
    pictures: Sequence[tuple[_Picture, Rect]],
    page: PageObject,
    writer: PdfWriter,
    paper_height: float,
) -> None:
    named, steps = DictionaryObject(), []
    for number, (picture, (left, top, width, height)) in enumerate(pictures):
        named[NameObject(f"/Photo{number}")] = writer._add_object(picture)
        matrix = width, 0, 0, height, left, paper_height - top - height
        steps.append(
            f"q {' '.join(f'{_POINTS * each:.3f}' for each in matrix)} cm /Photo{number} Do Q\n"
        )
    resources = DictionaryObject(page["/Resources"].get_object())  # type: ignore[call-overload]
    named.update(resources.get("/XObject", DictionaryObject()).get_object())
    resources[NameObject("/XObject")] = named
    page[NameObject("/Resources")] = resources
    content, words = StreamObject(), page.get_contents()
    content.set_data("".join(steps).encode() + (b"" if words is None else words.get_data()))
    page.replace_contents(content.flate_encode())


def _pixels(each: Print, rect: Rect) -> tuple[int, int]:
    left, _, right, _ = each.window(rect.width / rect.height)
    width = min(each.pixels[0] * (right - left), rect.width / INCH * MOST_PPI)
    return max(int(width), 1), max(round(int(width) * rect.height / rect.width), 1)


def _jpeg(each: Print, rect: Rect) -> bytes:
    size, window = _pixels(each, rect), each.window(rect.width / rect.height)
    scale = size[0] / (window[2] - window[0]) / each.photo.width
    try:
        side = math.ceil(scale * min(each.photo.width, each.photo.height))
        image = load(each.photo.path, side, each.photo.turn)
    except PhotoError as error:
        raise AlbumtoolError(f"cannot print {each.photo.path}: {error}") from error
    left, top, right, bottom = (
        min(share * whole, whole) for share, whole in zip(window, image.size * 2, strict=True)
    )
    return encoded(
        image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom)), _QUALITY
    )


def _typeset(size: tuple[float, float], sheets: Sequence[Sheet]) -> bytes:
    """PDF/A makes Typst refuse a letter that no font has, where it would print a box."""
    pages = [{"shapes": each.shapes, "texts": [*_printable(each.texts)]} for each in sheets]
    data = json.dumps({"size": size, "sheets": pages})
    template = Path(__file__).with_name("sheets.typ").read_bytes()
    try:
        return typst.compile(
            template, sys_inputs={"data": data}, pdf_standards=["a-2b"], pdf_tags=False
        )
    except typst.TypstError as error:
        raise AlbumtoolError(_explained(str(error))) from error


def _printable(texts: Sequence[Text]) -> Iterator[Text]:
    for text in texts:
        words = " ".join(legible(" ".join(text.words.split())).replace("\ufffd", "").split())
        if words:
            yield text._replace(
                words=words if len(words) <= _LONGEST_TEXT else words[:_LONGEST_TEXT] + "…"
            )


def _explained(message: str) -> str:
    missing = re.search(r'the text `?"(.+?)"`? could not be displayed', message)
    if not missing:
        return f"cannot set the words of the PDF: {message.strip().partition(chr(10))[0]}"
    script = unicodedata.name(missing[1][0], "Symbols").split()[0].title()
    family = {"Cjk": "CJK", "Hiragana": "CJK", "Katakana": "CJK", "Hangul": "CJK"}.get(
        script, script
    )
    font = (
        "Noto Color Emoji" if unicodedata.category(missing[1][0]) == "So" else f"Noto Sans {family}"
    )
    return f"no font of this computer has “{missing[1]}”; install {font}, or give another --title"
