from pathlib import Path

import pytest

from albumtool.output.folders.manifest import encode_manifest, read_manifest

STORED = Path(__file__).with_name("version-2") / "optional-fields"


@pytest.mark.parametrize(
    ("folder", "fields"),
    [("events", [b"by_hand", b"days", b"adopted", b"fingerprint"]), ("prints", [b"side"])],
)
def test_no_optional_field_is_lost_in_reading(folder, fields):
    stored = (STORED / folder / ".albumtool.json").read_bytes()
    assert all(field in stored for field in fields)
    assert encode_manifest(read_manifest(STORED / folder)) == stored
