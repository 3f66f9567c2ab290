"""Files from real cameras, and a real photo through the real backbone."""

import csv
from pathlib import Path

import pytest
from PIL import Image
from support.pictures import catalogue, difference, encode, variants
from support.vectors import embed_images

from albumtool.errors import PhotoError
from albumtool.photos.decode import decode, load
from albumtool.photos.header import read_header


def test_sample_files_give_what_exiftool_gives(shared):
    folder = shared / "formats"
    photos = {photo.path.name: photo for photo in catalogue(folder).photos}
    with (folder / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) >= 22
    for row in rows:
        path = folder / row["file"]
        if row["decodes"] == "no":
            with pytest.raises(PhotoError, match="incomplete"):
                load(path, 224)
            continue
        photo, image = photos[path.name], load(path, 224)
        size = int(row["width"]), int(row["height"])
        margin = 0.1 if path.suffix == ".dng" else 0  # LibRaw leaves out the sensor's masked border
        assert (photo.width, photo.height) == pytest.approx(size, rel=margin, abs=0), path
        assert image.mode == "RGB"
        assert image.width / image.height == pytest.approx(photo.width / photo.height, rel=0.01)
        assert (photo.taken.isoformat(timespec="seconds") if photo.taken else "") == row["taken"]
        for name in ("latitude", "longitude"):
            expected = pytest.approx(float(row[name]), abs=1e-6) if row[name] else None
            assert getattr(photo, name) == expected, path


def test_cr3_tags_are_read(shared):
    # The sample's sensor data has been taken out, so give it the length of a real file.
    data = (shared / "formats/CanonRaw.cr3").read_bytes() + bytes(1 << 20)
    header = read_header(data, ".CR3")
    assert header.taken.isoformat(timespec="seconds") == "2018-02-21T12:08:56+00:00"
    assert header.camera == "Canon EOS M50"


def test_turned_samples_look_alike(shared):
    upright, *turned = (load(shared / f"formats/Landscape_{n}.jpg", 224) for n in (1, 3, 6, 7))
    assert all(difference(upright, image) < 5 for image in turned)


@pytest.mark.parametrize("name", ["arrow.heic", "200MP.heic", "pug.heic", "colorchart.dng"])
def test_a_cut_sample_is_refused_though_its_thumbnail_is_whole(shared, name):
    data = (shared / "formats" / name).read_bytes()
    with pytest.raises(PhotoError, match="incomplete"):
        decode(data[: len(data) * 9 // 10], Path(name).suffix, 224)


@pytest.mark.slow
def test_a_real_photo_embeds_alike_in_every_format_orientation_and_colour_mode(shared):
    from albumtool.backbone.embedder import choose_embedder

    photo = Image.open(shared / "formats/Landscape_1.jpg").resize((600, 400))
    files = [
        ("colour.jpg", encode(photo), False),
        ("grey.jpg", encode(photo.convert("L")), True),
        *variants(photo),
    ]
    images = [decode(data, Path(name).suffix, 224) for name, data, _ in files]
    distinct = {image.tobytes(): image for image in images}  # lossless files decode to one picture
    embeddings = dict(
        zip(distinct, embed_images(choose_embedder(), [*distinct.values()]), strict=True)
    )
    plain = [embeddings[image.tobytes()] for image in images[:2]]
    cosines = {
        name: float(embeddings[image.tobytes()] @ plain[is_grey])
        for (name, _, is_grey), image in zip(files, images, strict=True)
    }
    print(len(cosines), "files; least:", sorted(cosines.items(), key=lambda item: item[1])[:3])
    assert {name: cosine for name, cosine in cosines.items() if cosine < 0.95} == {}
