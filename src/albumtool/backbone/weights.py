"""Finding a backbone's files: in a folder that the user names, or downloaded once."""

import hashlib
from pathlib import Path

from albumtool.backbone.backbones import SIGLIP, SIGLIP_SHA256, SIGLIP_TOKENIZER_SHA256, Backbone
from albumtool.backbone.download import DownloadError, HubFile, download
from albumtool.errors import AlbumtoolError
from albumtool.progress import Progress

WEIGHTS_FILE, _TOKENIZER = "model.safetensors", "spiece.model"
# The tokenizer comes with the first download, so that --about works offline later.
SIGLIP_FILES = ("config.json", "tokenizer_config.json", _TOKENIZER, WEIGHTS_FILE)
SIGLIP_MEGABYTES = 813


def weights_folder(backbone: Backbone, named: Path | None, progress: Progress) -> Path:
    """The folder that holds the backbone's files. Only missing files touch the network."""
    if backbone == SIGLIP and named is not None:
        _check_named_folder(named)
        return named
    hashes = {WEIGHTS_FILE: SIGLIP_SHA256, _TOKENIZER: SIGLIP_TOKENIZER_SHA256}
    for name in SIGLIP_FILES if backbone == SIGLIP else (WEIGHTS_FILE,):
        sha256 = hashes.get(name) if backbone == SIGLIP else None
        file = HubFile(backbone.repository, backbone.revision, name, sha256)
        if (found := file.cached()) and _is_whole(file, found):
            continue
        if found:
            progress.warn(f"{found} is damaged, and is downloaded again")
        try:
            found = download(file, progress)
        except DownloadError as cause:
            remedy = "Check the network and the free space, and run again to carry on"
            if backbone == SIGLIP:
                remedy += f" (it is {SIGLIP_MEGABYTES} MB), or give a copy with --weights"
            raise AlbumtoolError(
                f"cannot download {backbone.name} from huggingface.co: {cause}. {remedy}"
            ) from cause
    assert found
    return found.parent


def _is_whole(file: HubFile, found: Path) -> bool:
    """The weights are checked for their layout and length only: hashing them takes seconds."""
    from safetensors import SafetensorError, safe_open

    try:
        if file.name != WEIGHTS_FILE:
            return file.matches(found)
        with safe_open(found, "np"):
            return True
    except (SafetensorError, OSError):
        return False


def _check_named_folder(folder: Path) -> None:
    source = f"https://huggingface.co/{SIGLIP.repository}/tree/{SIGLIP.revision}"
    try:
        with (folder / WEIGHTS_FILE).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise AlbumtoolError(
            f"cannot read {folder / WEIGHTS_FILE}: {error.strerror}. "
            f"--weights needs a folder with {', '.join(SIGLIP_FILES)} from {source}"
        ) from error
    # Other weights would give wrong labels without any error, and poison the cache.
    if digest != SIGLIP_SHA256:
        raise AlbumtoolError(
            f"{folder / WEIGHTS_FILE} is incomplete or another model; fetch it again from {source}"
        )


def damaged_weights(folder: Path, error: Exception) -> AlbumtoolError:
    return AlbumtoolError(f"cannot load {folder / WEIGHTS_FILE}: {error}")
