import pytest

from albumtool.errors import AlbumtoolError
from albumtool.training.events.events_file import NewEvent, read_new_events


def read(tmp_path, content):
    file = tmp_path / "events.toml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_new_events(file)


@pytest.mark.parametrize(
    "content",
    [
        '"Fête day" = ["a stall", "a  tombola ", "", "a stall"]',
        '\ufeff["Fête day"]\r\nsentences = ["a stall", "a tombola"]\r\n',
        '[events]\n"Fête day" = """\na stall\n\na tombola\n"""',
        '[events."Fête day"]\ncaptions = ["a stall", "a tombola"]',
        '[[event]]\nname = "Fête day"\nsentences = ["a stall", "a tombola"]',
    ],
)
def test_the_ways_to_write_an_event_agree(tmp_path, content):
    assert read(tmp_path, content) == [NewEvent("Fête day", ("a stall", "a tombola"))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "names no event"),
        ("rock concert = ['a band']", "line 1.*names with spaces"),
        ("Diwali = []", "'Diwali' has no sentence"),
        ("Diwali = [1]", "'Diwali' needs a list of sentences"),
        ("[Diwali]", "'Diwali' needs a list of sentences"),
        ("[[event]]\nsentences = ['lamps']", "has no name"),
        ("RockConcert = ['a']\nrock_concert = ['b']", "are one event"),
        ("unsure = ['a']", "album with no event"),
        ("é = ['a']".encode("cp1252"), "not UTF-8"),
        ("\n".join(f"e{n} = ['a']" for n in range(51)), "limit of 50 events"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(AlbumtoolError, match=f"events.toml.*{cause}"):
        read(tmp_path, content)
