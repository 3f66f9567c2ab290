"""The library bundles of Apple Photos, iPhoto, Aperture and Lightroom."""

from pathlib import Path

NOT_AN_ORIGINAL = "a preview or other part of a photo library, and no original"

_SUFFIXES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".lrlibrary")
_ORIGINALS = {"originals", "masters"}


def bundle_around(folder: Path) -> Path | None:
    """`folder` is absolute."""
    if "library" not in str(folder).lower():
        return None
    return next((f for f in (folder, *folder.parents) if f.suffix.lower() in _SUFFIXES), None)


def holds_no_originals(folder: Path) -> bool:
    """Whether the absolute `folder` is in a bundle, and outside its originals."""
    bundle = bundle_around(folder)
    if bundle is None:
        return False
    depth = 2 if bundle.suffix.lower() == ".lrlibrary" else 1  # that has a folder per account
    return _ORIGINALS.isdisjoint(part.lower() for part in folder.relative_to(bundle).parts[:depth])


def is_preview(file: Path) -> bool:
    """The app can make it again. An edit, which lies under `renders`, is the user's own work."""
    return holds_no_originals(file.absolute().parent) and "renders" not in file.parts
