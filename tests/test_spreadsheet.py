import pytest

from albumtool.errors import AlbumtoolError
from albumtool.system import spreadsheet
from albumtool.system.spreadsheet import plain_number, read_rows

COLUMNS = {"album": ("folder",), "photo": ("file name", "image"), "note": ()}
CLEAN = "album,photo\nCafé,a b.jpg\nZoo,c.jpg\n"
EXPECTED = [{"album": "Café", "photo": "a b.jpg"}, {"album": "Zoo", "photo": "c.jpg"}]


@pytest.fixture
def read(tmp_path):
    def read_(content):
        file = tmp_path / "table.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(file, COLUMNS, optional=["note"])

    return read_


SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in (";", "\t", "|", " , ")},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r")},
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "title": "My picks, best first;\n\n" + CLEAN.replace(",", ";"),
    "empty rows and margin": ",,\n,album,photo\n,,\n,Café,a b.jpg\n\n,Zoo,c.jpg\n , ,",
    "other headings": " File_Name ,Stars,FOLDERS\na b.jpg,5,Café\nc.jpg,,Zoo,a remark\n",
    "name beats synonym": "album,image,photo\nCafé,x,a b.jpg\nZoo,y,c.jpg\n",
    "quoted": '"album", "photo"\n"Café", "a b.jpg"\n"Zoo", "c.jpg"\n',
    "two files joined": "album,photo\nCafé,a b.jpg\nalbum,photo\nZoo,c.jpg\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    assert [row.cells for row in read(SAVED[form])] == EXPECTED


def test_rows_know_their_line(read):
    rows = read('Title\n\nalbum,photo,note\nA,1.jpg,"two\nlines"\n\nB,"x, y.jpg"\n')
    assert [(row.line, row.cells["photo"]) for row in rows] == [(4, "1.jpg"), (7, "x, y.jpg")]
    assert str(rows[1].error("no good")).endswith("table.csv, line 7: no good")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("album,photo\n,\n", "no rows"),
        ("album,thing\nA,b\n", "no column headed photo;"),
        ("A,b.jpg\n", "no column headed album or photo"),
        (bytes(range(256)), "no column headed"),
        ("album,photo\nA,b.jpg\n,c.jpg\n", "line 3: the album is missing"),
        ("album,image,file name\nA,b,c\n", "line 1: 'image' and 'file name' could each"),
        ('album,photo\nA,"b.jpg\nA,c.jpg\n', "line 2: .*quote left open"),
        pytest.param('album,photo\nA,"b' + "c\n" * 99_999, "line 2: .*quote left open", id="long"),
        (b"PK\x03\x04rest of a workbook", "save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_understood_gets_its_cause(read, content, cause):
    with pytest.raises(AlbumtoolError, match=rf"table\.csv.*{cause}"):
        read(content)


def test_cells_past_the_last_heading_are_kept_apart(read):
    rows = read("album,photo,stars,,\nA,b.jpg,5,,\nA,c.jpg,,,d.jpg,e.jpg\n")
    assert [row.spill for row in rows] == [(), ("d.jpg", "e.jpg")]


def test_missing_and_oversized_files(read, tmp_path, monkeypatch):
    with pytest.raises(AlbumtoolError, match=r"cannot read .*gone\.csv"):
        read_rows(tmp_path / "gone.csv", COLUMNS)
    monkeypatch.setattr(spreadsheet, "SIZE_LIMIT", 10)
    with pytest.raises(AlbumtoolError, match="larger than the limit"):
        read(CLEAN)


def test_whole_numbers_lose_their_formatting():
    assert {plain_number(cell) for cell in ("1", "1.0", "1,00", "001", "\uff11", "'1")} == {"1"}
    for cell in ("0", "10", "1.5", "1,000", "01.jpg", "Anna"):
        assert plain_number(cell) == cell
