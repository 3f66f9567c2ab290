"""Writes docs/book.png: a spread of a book of drawn landscapes. Needs poppler."""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from write_review_screenshot import draw_album

import albumtool


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ALBUMTOOL_CACHE_DIR=scratch, ALBUMTOOL_DATA_DIR=scratch)
        (album := Path(scratch, "album")).mkdir()
        draw_album(album)
        albumtool.summarize(album, 10, pdf=(book := Path(scratch, "book.pdf")), title="The lakes")
        subprocess.run(
            ["pdftoppm", "-png", "-r", "56", "-f", "2", "-l", "3", book, book], check=True
        )
        left, right = map(Image.open, sorted(Path(scratch).glob("*.png")))
        spread = Image.new("RGB", (2 * left.width + 42, left.height + 40), "#d9d4ca")
        spread.paste(left, (20, 20))
        spread.paste(right, (left.width + 22, 20))
        spread.save(Path(__file__).parents[1] / "docs/book.png", optimize=True)


if __name__ == "__main__":
    main()
