"""What an album holds out of albumtool's sight, and what its owner can do about that."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from albumtool.photos.files import is_online_only
from albumtool.photos.metadata.apple_photos import absent_originals
from albumtool.system.paths import total_size

PLACEHOLDER = ".icloud"  # until macOS 14, .x.jpg.icloud stands for an x.jpg that is not on the disk

_PACKED = re.compile(r"(?:takeout|icloud photos).*\.(?:zip|tgz|tar\.gz)", re.IGNORECASE)
_NAMED = 3


def advice(stills: Sequence[Path], extras: Sequence[Path], others: Sequence[Path]) -> Iterator[str]:
    """A line for each kind. `others` are the album's files that are no photos or sidecars."""
    if absent := absent_originals(others):
        yield (
            f"{absent[0].parents[2]} lacks {len(absent):,} of its originals, which are not seen. "
            "In Photos, choose Settings > iCloud > Download Originals to this Mac, and run again"
        )
    if away := [path for path in others if path.suffix == PLACEHOLDER]:
        yield f"Only in iCloud, and not seen: {_some(away)}. In the Finder, choose Download Now"
    packed = [path for path in others if _PACKED.fullmatch(path.name)]
    if packed and not _is_unpacked(packed[0], stills):
        yield f"The photos in {_some(packed)} are not seen. Unpack all parts into one folder first"
    catalogs = [path for path in others if path.suffix.lower() == ".lrcat"]
    if catalogs and not any(path.suffix.lower() == ".xmp" for path in extras):
        yield (
            f"Stars and rejects that only {catalogs[0]} holds are not seen. In Lightroom, select "
            "all photos and choose Metadata > Save Metadata to Files"
        )


def _is_unpacked(archive: Path, stills: Sequence[Path]) -> bool:
    """Into a folder beside it, whose name starts as its own does."""
    start = str(archive.with_name(archive.name[:6])).lower()
    return any(str(path).lower().startswith(start) for path in stills)


def download_notice(unread: Sequence[Path]) -> str | None:
    if online := [*filter(is_online_only, unread)]:
        return (
            f"Online only, and about to be downloaded: {_some(online)} "
            f"({total_size(online) / 1e6:,.0f} MB in all). Press Ctrl-C to stop"
        )
    return None


def _some(paths: Sequence[Path]) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(map(str, paths[:_NAMED])) + more
