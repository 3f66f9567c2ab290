"""Peak memory of `summarize` on ten 200 MP photos in one album, with 16 decoding threads."""

import os
import tempfile
from pathlib import Path

from PIL import Image
from workloads import ALBUMTOOL, development_photos, distinct_copies, measure

SIZE = 16320, 12240


def main():
    os.environ["OMP_NUM_THREADS"] = "16"
    with tempfile.TemporaryDirectory() as scratch:
        picture = Image.open(development_photos()[0]).resize(SIZE, Image.Resampling.NEAREST)
        sources = {"HEIC": Path(os.environ["ALBUMTOOL_SHARED"], "formats", "200MP.heic")}
        for name, file_format, settings in (
            ("JPEG", "JPEG", {}),
            ("progressive JPEG", "JPEG", {"progressive": True}),
            ("PNG", "PNG", {"compress_level": 1}),
        ):
            sources[name] = Path(scratch, f"{name}.source")
            picture.save(sources[name], file_format, **settings)
        del picture
        for name, source in sources.items():
            album = distinct_copies([source], Path(scratch, name), 10)[0].parent
            options = "--no-cache", "--strict", "--quiet", "--device", "cpu"
            seconds, peak = measure(ALBUMTOOL, "summarize", album, "--k", 3, *options)
            print(f"{name}: peak {peak:.2f} GB, {seconds:.0f} s")


if __name__ == "__main__":
    main()
