"""Finding a backbone's files: in a folder that the user names, or downloaded once."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any

from albumtool.backbone.backbones import SIGLIP, SIGLIP_SHA256, SIGLIP_TOKENIZER_SHA256, Backbone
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
    from huggingface_hub import try_to_load_from_cache

    for name in SIGLIP_FILES if backbone == SIGLIP else (WEIGHTS_FILE,):
        found = try_to_load_from_cache(backbone.repository, name, revision=backbone.revision)
        is_damaged = isinstance(found, str) and not _is_whole(Path(found))
        if is_damaged:
            progress.warn(f"{found} is damaged, and is downloaded again")
        if not isinstance(found, str) or is_damaged:
            found = _download(backbone, name, progress, again=is_damaged)
    return Path(str(found)).parent


def _is_whole(file: Path) -> bool:
    """The weights are checked for their layout and length only: hashing them takes seconds."""
    from safetensors import SafetensorError, safe_open

    try:
        if file.name == WEIGHTS_FILE:
            with safe_open(file, "np"):
                return True
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
    except (SafetensorError, OSError):
        return False
    return file.name != _TOKENIZER or digest == SIGLIP_TOKENIZER_SHA256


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


def _download(backbone: Backbone, name: str, progress: Progress, again: bool) -> str:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg,misc,unused-ignore]
        """Hands the hub's progress to the caller, and prints nothing itself."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)
            if name == WEIGHTS_FILE:
                megabytes = round((total or 0) / 1e6)
                progress.note(f"Downloading {backbone.name}, once: {megabytes} MB")

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if name == WEIGHTS_FILE and self.total:
                progress.advance("Downloading (MB)", round(self.n / 1e6), round(self.total / 1e6))

        def update_transfer(self, _: float | None = 1) -> None:
            """Without this the hub's Xet downloader makes a second bar, for bytes received."""

        def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None:
            pass

    hub_log = logging.getLogger("huggingface_hub")
    level = hub_log.level
    hub_log.setLevel(logging.ERROR)  # its retry notices would bury the one message that helps
    # The hub reads the variable as it is imported, which the caller may already have done. Its
    # Xet downloader reads it for itself.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        # The weights are public, and a stored token would tell the hub who is asking.
        return hf_hub_download(
            backbone.repository,
            name,
            revision=backbone.revision,
            token=False,
            tqdm_class=Bar,
            force_download=again,
        )
    except Exception as error:  # the hub passes on its HTTP library's errors, which vary by release
        remedy = "Check the network and the free space, and run again"
        if backbone == SIGLIP:
            remedy += f" (it is {SIGLIP_MEGABYTES} MB, needed once), or give a copy with --weights"
        cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else _root_cause(error)
        raise AlbumtoolError(
            f"cannot download {backbone.name} from huggingface.co: {cause}. {remedy}"
        ) from error
    finally:
        hub_log.setLevel(level)


def _root_cause(error: BaseException) -> str:
    """The hub wraps a refusal, a bad certificate and a full disk in like advice."""
    while (response := getattr(error, "response", None)) is None:
        if not (inner := error.__cause__ or error.__context__):
            words = getattr(error, "strerror", None) or str(error) or type(error).__name__
            return words.strip().partition("\n")[0].rstrip(".")
        error = inner
    return f"the server answered with status {response.status_code}"


def damaged_weights(folder: Path, error: Exception) -> AlbumtoolError:
    return AlbumtoolError(f"cannot load {folder / WEIGHTS_FILE}: {error}")
