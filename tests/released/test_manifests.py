from pathlib import Path

import pytest

from albumtool.indexing.cache import Cache
from albumtool.output.folders import origins
from albumtool.output.folders.manifest import encode_manifest, read_manifest

STORED = Path(__file__).with_name("version-2") / "optional-fields"


@pytest.mark.parametrize(
    ("folder", "fields"),
    [
        ("events", [b"by_hand", b"days", b"adopted", b"fingerprint"]),
        ("prints", [b"side"]),
        ("sources", [b"sources", b"hidden_by", b"dated"]),
    ],
)
def test_no_optional_field_is_lost_in_reading(folder, fields):
    stored = (STORED / folder / ".albumtool.json").read_bytes()
    assert all(field in stored for field in fields)
    assert encode_manifest(read_manifest(STORED / folder)) == stored


def test_origins_of_version_1_are_read(monkeypatch):
    stored = Path(__file__).with_name("origins-1")
    monkeypatch.setenv("ALBUMTOOL_DATA_DIR", str(stored))
    monkeypatch.setattr(origins, "real_path", lambda _: "/photos/one")
    with Cache(enabled=False) as cache:
        manifest = origins.restore_origins(read_manifest(stored / "one"), stored / "one", cache)
        assert origins.recent_libraries(cache) == ["/photos/export-events"]
    assert manifest.album == "/photos/trip"
    assert manifest.items[0].picture.source.path.startswith("/photos/trip/IMG_")
