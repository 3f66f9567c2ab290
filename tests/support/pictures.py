"""Made-up pictures, and files of them in every format, orientation and colour mode."""

import io
import json
import struct
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from albumtool.errors import PhotoError
from albumtool.photos.catalog import build_catalog
from albumtool.photos.files import hash_video, read_photo
from albumtool.photos.find import find_photos
from albumtool.photos.gathering import by_folder, gather
from albumtool.photos.header import read_header
from albumtool.photos.video import read_video_header
from albumtool.progress import SILENT

# How to store upright pixels so that each EXIF orientation turns them back.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
FORMATS = {
    ".jpg": "JPEG",
    ".png": "PNG",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".heic": "HEIF",
    ".avif": "AVIF",
}


def picture(seed=0, size=(320, 240)):
    """Coloured shapes on a smooth ground: different for each seed, and never symmetric."""
    rng = np.random.default_rng(seed)
    ground = Image.fromarray(rng.integers(0, 256, (3, 4, 3), dtype=np.uint8))
    image = ground.resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for shape in (draw.ellipse, draw.rectangle) * 3:
        corner = rng.uniform(0, 0.75, 2) * size
        far = corner + rng.uniform(0.1, 0.3, 2) * size
        shape([*corner, *far], fill=tuple(rng.integers(0, 256, 3).tolist()))
    return image


def exif_tags(taken=None, offset=None, position=None, camera=None, orientation=None):
    """`taken` is a datetime, an ISO time, or text to be written as it is; `offset` is "+02:00"."""
    tags, times = Image.Exif(), {}
    if isinstance(taken, str) and taken[4:5] == "-":
        taken = datetime.fromisoformat(taken)
    if isinstance(taken, datetime):
        times[36867] = f"{taken:%Y:%m:%d %H:%M:%S}"
        if taken.microsecond:
            times[37521] = f"{taken:%f}"
        offset = offset or (taken.isoformat()[-6:] if taken.tzinfo else None)
    elif taken is not None:
        times[36867] = taken
    if offset:
        times[36881] = offset
    if times:
        tags[34665] = times
    if position:
        latitude, longitude = position
        tags[34853] = {
            1: "NS"[latitude < 0],
            2: _sexagesimal(latitude),
            3: "EW"[longitude < 0],
            4: _sexagesimal(longitude),
        }
    if camera:
        tags[272] = camera
    if orientation:
        tags[274] = orientation
    return tags


def _sexagesimal(degrees):
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return minutes // 60, minutes % 60, round(seconds, 4)


def encode(image, suffix=".jpg", *, exif=None, options=None, **tags):
    """The file's bytes. `image` is upright, and is stored turned if `orientation` is given."""
    kind = FORMATS.get(suffix.lower()) or Image.registered_extensions()[suffix.lower()]
    if tags.get("orientation") in STORED:
        image = image.transpose(STORED[tags["orientation"]])
    settings = {} if kind == "TIFF" else {"quality": 92}
    exif = exif_tags(**tags) if exif is None else exif
    if exif:
        settings["exif"] = exif if isinstance(exif, bytes) else exif.tobytes()
    output = io.BytesIO()
    if kind == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
        settings["enc_params"] = {"preset": "ultrafast"}
    elif kind == "AVIF":
        settings["speed"] = 10
    image.save(output, kind, **settings | (options or {}))
    return output.getvalue()


def save_photo(path, image=None, *, seed=0, size=(320, 240), **tags):
    """Writes `image`, or the picture for `seed`, in the format that the suffix names.

    Tags: taken, offset, position=(latitude, longitude), camera, orientation.
    """
    path = Path(path)
    image = picture(seed, size) if image is None else image
    path.parent.mkdir(parents=True, exist_ok=True)
    is_raw = path.suffix.lower() == ".dng"
    path.write_bytes(encode_dng(image, **tags) if is_raw else encode(image, path.suffix, **tags))
    return path


def with_preview(main, preview):
    """A camera's JPEG: `preview` follows it, and an MPF index lists the two."""
    length = 2 + 4 + 8 + 2 + 12 + 4 + 32
    size = len(main) + 2 + length
    index = b"MM\0*" + struct.pack(">IHHHIII", 8, 1, 0xB002, 7, 32, 26, 0)
    index += struct.pack(">3I4x3I4x", 0x20030000, size, 0, 0x40010002, len(preview), size - 10)
    return main[:2] + b"\xff\xe2" + length.to_bytes(2) + b"MPF\0" + index + main[2:] + preview


def encode_dng(image, *, preview=None, taken=None, camera="Test camera", orientation=1):
    """A real Bayer RAW of `image` (sides of 32 or more), with `preview` stored as it is given."""
    import tifffile

    if orientation in STORED:
        image = image.transpose(STORED[orientation])
    light = (np.asarray(image.convert("RGB")) / 255) ** 2.2
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    xyz_to_srgb = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)
    first = [
        (272, "s", 0, camera),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50708, "s", 0, camera),
        (50721, "2i", 9, [part for value in xyz_to_srgb for part in (value, 10000)]),
        (50728, "2I", 3, (1, 1) * 3),
    ]
    if taken:
        first.append((36867, "s", 0, exif_tags(taken)[34665][36867]))
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "I", 1, 65535)]
    output = io.BytesIO()
    with tifffile.TiffWriter(output) as writer:
        if preview is not None:
            writer.write(np.asarray(preview), subfiletype=1, subifds=1, extratags=first)
            first = []
        samples = (mosaic * 65535).astype(np.uint16)
        writer.write(samples, photometric="cfa", subfiletype=0, extratags=first + sensor)
    return output.getvalue()


def variants(image):
    """`image` in every format, orientation and colour mode: (file name, bytes, is it grey)."""
    import tifffile

    def by_tifffile(samples):
        output = io.BytesIO()
        tifffile.imwrite(output, samples, photometric="rgb" if samples.ndim == 3 else "minisblack")
        return output.getvalue()

    for suffix in FORMATS:
        for orientation in range(1, 9):
            data = encode(image, suffix, orientation=orientation)
            yield f"turn-{orientation}{suffix}", data, False
    for orientation in (1, 3, 6, 8):
        yield f"turn-{orientation}.dng", encode_dng(image, orientation=orientation), False
    yield "progressive.jpg", encode(image, options={"progressive": True}), False
    yield (
        "two-frames.mpo",
        encode(
            image, ".mpo", options={"save_all": True, "append_images": [picture(1, image.size)]}
        ),
        False,
    )
    yield "plain.bmp", encode(image, ".bmp"), False
    yield "lzw.tif", encode(image, ".tif", options={"compression": "tiff_lzw"}), False
    for suffix in (".jpg", ".tif"):
        yield f"cmyk{suffix}", encode(image.convert("CMYK"), suffix), False
    yield "lab.tif", encode(image.convert("LAB"), ".tif"), False
    for suffix in (".png", ".gif", ".tif"):
        yield f"palette{suffix}", encode(image.quantize(256), suffix), False
    for suffix in (".png", ".webp", ".tif", ".heic", ".avif"):
        yield f"alpha{suffix}", encode(image.convert("RGBA"), suffix), False
    samples, grey = np.asarray(image), image.convert("L")
    yield "16-bit.tif", by_tifffile(samples.astype(np.uint16) * 257), False
    yield "float.tif", by_tifffile(samples.astype(np.float32) / 255), False
    for suffix in (".jpg", ".png", ".tif", ".heic", ".avif"):
        yield f"grey{suffix}", encode(grey, suffix), True
    yield "grey-alpha.png", encode(grey.convert("LA"), ".png"), True
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    for suffix in (".png", ".tif", ".heic"):
        yield f"grey-16-bit{suffix}", encode(deep, suffix), True
    yield "grey-float.tif", by_tifffile(np.asarray(grey).astype(np.float32) / 255), True


def difference(first, second):
    """The mean distance between two pictures' pixels, from 0 to 255, at the size of the first."""
    second = second.convert("RGB").resize(first.size, Image.Resampling.BICUBIC)
    return float(np.abs(np.asarray(first.convert("RGB"), float) - np.asarray(second)).mean())


def catalogue(source, shifts=(), progress=SILENT):
    """The catalogue of a folder or Listing, from headers alone and with no cache."""
    listing = find_photos(source) if isinstance(source, Path) else source
    readable, failed = {}, {}
    for path in listing.stills:
        try:
            file = read_photo(path)
            readable[path] = file.digest, read_header(file.data, path.suffix)
        except PhotoError as error:
            failed[path] = str(error)
    for path in (*listing.videos, *listing.maybe_live):
        readable[path] = hash_video(path)[0], read_video_header(path)
    folders = [gather(files, readable, failed) for files in by_folder(listing)]
    return build_catalog(listing, folders, shifts, progress)


def xmp_packet(**properties):
    """Such as xmp_packet(xmp_Rating=4, exif_DateTimeOriginal="2020-01-02T03:04:05")."""
    values = " ".join(f'{name.replace("_", ":")}="{value}"' for name, value in properties.items())
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" '
        'xmlns:exif="http://ns.adobe.com/exif/1.0/" '
        'xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:darktable="http://darktable.sf.net/" '
        'xmlns:tiff="http://ns.adobe.com/tiff/1.0/" '
        'xmlns:xmpDM="http://ns.adobe.com/xmp/1.0/DynamicMedia/" '
        f'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" {values}/>'
        '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def save_takeout(path, utc=None, position=(0.0, 0.0), **fields):
    """A Google Takeout sidecar; `utc` is an ISO time, and `fields` such as trashed=True."""
    record = {"creationTime": {"timestamp": "1700000000"}, **fields}
    record["geoData"] = {"latitude": position[0], "longitude": position[1]}
    if utc:
        seconds = datetime.fromisoformat(utc + "Z").timestamp()
        record["photoTakenTime"] = {"timestamp": str(int(seconds))}
    Path(path).write_text(json.dumps(record))
    return Path(path)


def shoot(folder, numbers, day=1):
    """Five minutes apart, from ten o'clock."""
    times = {n: datetime(2024, 5, day, 10) + timedelta(minutes=5 * n) for n in numbers}
    return [save_photo(folder / f"IMG_{n:04}.jpg", seed=n, taken=time) for n, time in times.items()]
