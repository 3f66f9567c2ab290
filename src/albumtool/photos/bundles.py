"""Folders of previews: in the bundles of Photos, iPhoto, Aperture and Lightroom, and on cards."""

import re
from pathlib import Path

from albumtool.photos.files import names_in
from albumtool.photos.names import is_video, split_suffix

NOT_AN_ORIGINAL = "a preview or other part of a photo library or card, and no original"

_SUFFIXES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".lrlibrary")
_ORIGINALS = {"originals", "masters"}
_THUMBNAILS = re.compile(r"thu?m(?:b|bn(?:ai)?l)?s?", re.IGNORECASE)


def bundle_around(folder: Path) -> Path | None:
    """`folder` is absolute."""
    if "library" not in str(folder).lower():
        return None
    return next((f for f in (folder, *folder.parents) if f.suffix.lower() in _SUFFIXES), None)


def holds_no_originals(folder: Path) -> bool:
    """Whether the absolute `folder` is in a bundle, but no original, or previews clips."""
    bundle = bundle_around(folder)
    if bundle is None:
        return _THUMBNAILS.fullmatch(folder.name) is not None and _previews_clips(folder)
    depth = 2 if bundle.suffix.lower() == ".lrlibrary" else 1  # that has a folder per account
    return _ORIGINALS.isdisjoint(part.lower() for part in folder.relative_to(bundle).parts[:depth])


def _previews_clips(folder: Path) -> bool:
    """Its files are named after the videos of a folder beside it."""
    beside = (names_in(folder.parent / name) for name in names_in(folder.parent))
    clips = tuple(split_suffix(name)[0] for each in beside for name in each if is_video(name))
    own = names_in(folder)
    is_named_so = 2 * sum(name.startswith(clips) for name in own) > len(own)
    return (is_named_so or folder.name == "THMBNL") and not any(map(is_video, own))


def holds_previews(folder: Path) -> bool:
    """The app can make them again. An edit, which lies under `renders`, is the user's own work."""
    return holds_no_originals(folder.absolute()) and "renders" not in folder.parts
