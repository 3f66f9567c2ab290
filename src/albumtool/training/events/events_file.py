"""The TOML file that describes new events in words."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.training.events.label_spelling import label_key

EVENT_LIMIT, SENTENCE_LIMIT = 50, 1000  # in a file
_SIZE_LIMIT = 2**20
_EXAMPLE = 'Diwali = ["rows of clay oil lamps on a doorstep", "a rangoli of coloured powder"]'


@dataclass(frozen=True)
class NewEvent:
    name: str
    sentences: tuple[str, ...]


def read_new_events(file: Path) -> list[NewEvent]:
    """`name = [sentences]`, a table `[name]` with `sentences`, or `[[event]]` with a `name` too."""
    events: dict[str, NewEvent] = {}
    for name, sentences in _entries(_read(file)):
        if not isinstance(name, str) or not name.strip():
            raise AlbumtoolError(f'{file}: an event has no name; add name = "..."')
        sentences = sentences.splitlines() if isinstance(sentences, str) else sentences
        if not isinstance(sentences, list) or not all(isinstance(s, str) for s in sentences):
            raise AlbumtoolError(f"{file}: {name!r} needs a list of sentences, as in {_EXAMPLE}")
        own = tuple(dict.fromkeys(" ".join(s.split()) for s in sentences if s.strip()))
        if not own:
            raise AlbumtoolError(f"{file}: {name!r} has no sentence; describe a few of its photos")
        if label_key(name) == "unsure":
            raise AlbumtoolError(f"{file}: {name!r} is what an album with no event is called")
        if first := events.get(label_key(name)):
            raise AlbumtoolError(f"{file}: {first.name!r} and {name!r} are one event; join them")
        events[label_key(name)] = NewEvent(" ".join(name.split()), own)
    if not events:
        raise AlbumtoolError(f"{file} names no event; write one a line, as in {_EXAMPLE}")
    if len(events) > EVENT_LIMIT or sum(len(e.sentences) for e in events.values()) > SENTENCE_LIMIT:
        raise AlbumtoolError(
            f"{file} is past the limit of {EVENT_LIMIT} events or {SENTENCE_LIMIT} sentences"
        )
    return list(events.values())


def _entries(content: dict[str, Any]) -> Iterator[tuple[object, object]]:
    for key, value in content.items():
        if isinstance(value, list) and value and all(isinstance(v, dict) for v in value):
            yield from ((table.get("name"), _sentences_in(table)) for table in value)
        elif not isinstance(value, dict):
            yield key, value
        elif key.lower() == "events" and "sentences" not in value:
            yield from _entries(value)
        else:
            yield value.get("name", key), _sentences_in(value)


def _sentences_in(table: dict[str, Any]) -> object:
    """Whatever the one key besides the name is called."""
    others = [value for key, value in table.items() if key != "name"]
    return others[0] if len(others) == 1 else table.get("sentences")


def _read(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > _SIZE_LIMIT:
            raise AlbumtoolError(f"{file} is larger than the limit of 1 MB for a file of events")
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError as error:
        raise UsageError(f"{file} does not exist") from error
    except OSError as error:
        raise AlbumtoolError(f"cannot read {file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise AlbumtoolError(f"{file} is not UTF-8, as TOML must be; save it so") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AlbumtoolError(
            f"{file} is not valid TOML: {error}. "
            "Sentences, and names with spaces or accents, go in straight quotes"
        ) from error
