import json
import shutil
import subprocess

import pytest
from support.folders import Warnings, album_of, organize, photo_at, put, summarize

from albumtool.output.sidecars import HIGHLIGHT_STARS, sidecar

OWN = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<r:Description r:about="" xmlns:xap="http://ns.adobe.com/xap/1.0/" xap:Rating="{stars}"
  xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:Exposure2012="+0.35"
  xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><r:Bag><r:li>Zoë</r:li></r:Bag></dc:subject>
</r:Description></r:RDF></x:xmpmeta>
<?xpacket end="w"?>"""


@pytest.fixture(scope="module")
def read():
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")

    def read(path):
        command = ["exiftool", "-json", "-struct", "-XMP:all", "-Warning", path]
        [tags] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        del tags["SourceFile"]
        return tags

    return read


@pytest.mark.parametrize(("style", "name"), [("full", "01_a.CR2.xmp"), ("short", "01_a.xmp")])
def test_a_sidecar_is_a_real_file_with_the_event_and_stars(tmp_path, read, style, name):
    photo = photo_at(tmp_path / "trip" / "a.CR2")
    summarize(tmp_path / "out", tmp_path / "trip", [photo], {"xmp": style, "mode": "link"})
    assert not (tmp_path / "out" / name).is_symlink()
    assert read(tmp_path / "out" / name) == {
        "Subject": ["Beach trip"],
        "HierarchicalSubject": ["Events|Beach trip"],
        "Rating": HIGHLIGHT_STARS,
    }


@pytest.mark.parametrize(
    ("own_name", "stars", "encoding", "expected"),
    [
        ("a.jpg.xmp", 2, "utf-8", 2),
        ("a.XMP", -1, "utf-16", -1),
        ("a.xmp", 0, "utf-8-sig", HIGHLIGHT_STARS),
    ],
)
def test_the_photos_own_sidecar_is_kept(tmp_path, read, own_name, stars, encoding, expected):
    content = OWN.format(stars=stars).encode(encoding)
    own = put(tmp_path / "trip" / own_name, content)
    photo = photo_at(tmp_path / "trip" / "a.jpg", companions=(own,))
    summarize(tmp_path / "out", tmp_path / "trip", [photo], {"xmp": "full", "mode": "link"})
    assert read(tmp_path / "out" / "01_a.jpg.xmp") == {
        "Subject": ["Zoë", "Beach trip"],
        "HierarchicalSubject": ["Events|Beach trip"],
        "Rating": expected,
        "Exposure2012": "+0.35",
    }
    assert own.read_bytes() == content


def test_a_picture_that_was_turned_upright_is_not_turned_again(tmp_path, read):
    turned = 'xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6" crs:Exposure'
    own = OWN.format(stars=0).replace("crs:Exposure", turned).encode()
    for upright in (False, True):
        content = sidecar(own, ("Zoo",), stars=0, highlight=True, upright=upright)
        assert ("Orientation" in read(put(tmp_path / "a.xmp", content))) != upright


def test_embedded_stars_win_and_a_keyword_stays_text_and_single(tmp_path, read):
    keywords = ('<b>Tom & "Jo"</b>\x1b|]]>',)
    once = sidecar(None, keywords, stars=1, highlight=True)
    tags = read(put(tmp_path / "a.xmp", sidecar(once, keywords, stars=0, highlight=True)))
    assert (tags["Subject"], tags["Rating"]) == (['<b>Tom & "Jo"</b>  ]]>'], 1)


@pytest.mark.parametrize("content", [b"<x:xmp", b"<html/>", b'<!DOCTYPE a [<!ENTITY b "c">]><a/>'])
def test_a_damaged_sidecar_travels_as_it_is(tmp_path, content):
    own = put(tmp_path / "trip" / "a.jpg.xmp", content)
    photo = photo_at(tmp_path / "trip" / "a.jpg", companions=(own,))
    options = {"xmp": "full", "progress": Warnings()}
    summarize(tmp_path / "out", tmp_path / "trip", [photo], options)
    assert (tmp_path / "out" / "01_a.jpg.xmp").read_bytes() == content
    assert str(own) in options["progress"].text


def test_in_a_library_the_stars_follow_the_highlights(tmp_path, read):
    library, out = tmp_path / "roll", tmp_path / "out"
    photos = album_of(library, 2)
    for count in (1, 2):
        organize(out, library, {"Nice, France": photos[:count]}, options={"xmp": "full"})
    assert read(out / "Nice, France" / "IMG_0.jpg.xmp") == {
        "Subject": ["Nice, France", "Beach trip"],
        "HierarchicalSubject": ["Events|Nice, France", "Events|Beach trip"],
    }
    for folder in ("Nice, France", "Nice, France/Highlights"):
        assert read(out / folder / "IMG_1.jpg.xmp")["Rating"] == HIGHLIGHT_STARS
