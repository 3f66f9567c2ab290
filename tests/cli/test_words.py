"""The owner's words in titles and searches, and the reasons that picks are given."""

import shutil

import pytest
from PIL import Image
from support.command import run, run_json
from support.faces import DINNER
from support.pictures import save_photo, xmp_packet

from albumtool.library.folder_titles import title_in


@pytest.mark.parametrize(
    ("folder", "title"),
    [
        ("2024-06-15 Anna's 40th", "Anna's 40th"),
        ("2024-06-15 to 2024-06-18 Route 66, Tulsa", "Route 66, Tulsa"),
        ("20240615_Lake_picnic", "Lake picnic"),
        ("Sardinia (June 2019)", "Sardinia"),
        ("15.06.2024 - Hochzeit", "Hochzeit"),
        ("Skiing 2010-11", "Skiing"),
        ("Class of 1999", "Class of 1999"),
        ("May's party", "May's party"),
        ("2015-08 京都", "京都"),
        ("100CANON", None),
        ("Photos from 2021", None),
        ("2024-06-15", None),
    ],
)
def test_a_title_is_the_folders_name_without_its_date(folder, title):
    assert title_in(folder) == title


@pytest.mark.slow
def test_every_pick_has_a_reason_and_the_title_is_told(shared, tmp_path):
    album = shutil.copytree(shared / "albums" / DINNER, tmp_path / "2011-02-05 Sam is 40")
    for k in (10, 47):
        picks = run_json("summarize", album, "--k", k)["summary"]
        assert all(pick["reasons"] for pick in picks)
    assert {"Opening presents", "The skyline"} <= {
        each for pick in picks for each in pick["reasons"]
    }
    assert "“Sam is 40”" in run("summarize", album, "--share", tmp_path / "a.html").err
    plain = album.rename(tmp_path / "DCIM")
    assert "Sam" not in run("summarize", plain, "--share", tmp_path / "a.html").err
    assert (
        f"<h1>{run_json('classify', plain)['occasion']}</h1>" in (tmp_path / "a.html").read_text()
    )


@pytest.mark.slow
def test_find_reads_folders_places_keywords_and_captions(tmp_path):
    save_photo(tmp_path / "2019 SARDÌNIA/a.jpg", seed=1)
    save_photo(tmp_path / "b.jpg", seed=2, position=(43.77, 11.25))
    save_photo(tmp_path / "c.jpg", seed=3)
    subject = (
        '<dc:subject xmlns:dc="http://purl.org/dc/elements/1.1/"><rdf:Bag><rdf:li>Sardinia</rdf:li>'
    )
    packet = xmp_packet().replace(
        b"</rdf:RDF>",
        f"<rdf:Description>{subject}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF>".encode(),
    )
    (tmp_path / "c.xmp").write_bytes(packet)
    tags = Image.Exif()
    tags[270] = "Grandma Ottilie in Sardinia"
    Image.open(save_photo(tmp_path / "d.jpg", seed=4)).save(tmp_path / "d.jpg", exif=tags)
    save_photo(tmp_path / "Sardinian/e.jpg", seed=5)

    def found(words):
        return sorted(path[-5] for path in run("find", words, tmp_path).out.splitlines())

    assert found("sardinia") == ["a", "c", "d"]
    assert found("Florence") == found("photos from Italy") == ["b"]
    assert found("Ottilie in Sardinia") == ["d"]
    assert "2 of 3 matches" in run("find", "Sardinia", tmp_path, "-k", 2).err
