"""Models' files from the Hugging Face hub, kept in its cache. This is the only use of a network."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.progress import Progress

_ANNOUNCED_BYTES = 5_000_000
_TRIES = 3  # in a row that bring nothing


class DownloadError(AlbumtoolError):
    """Its message is only the cause."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str | None
    name: str
    sha256: str | None = None

    def cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repository, self.name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def matches(self, file: Path) -> bool:
        with file.open("rb") as content:
            return self.sha256 in (None, hashlib.file_digest(content, "sha256").hexdigest())


def download(file: HubFile, progress: Progress, patience: float | None = None) -> Path:
    """In place of any cached copy. `patience` is how many seconds the hub has to answer."""
    from filelock import FileLock
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    # The models are public, and a stored token would tell the hub who is asking.
    with _quiet_hub():
        url = hf_hub_url(file.repository, file.name, revision=file.revision)
        wait = patience or constants.HF_HUB_ETAG_TIMEOUT
        about = get_hf_file_metadata(url, token=False, timeout=wait)
        if not (about.size and about.etag and about.etag.replace("-", "").isalnum()):
            raise DownloadError("the server is not the hub")
        # The hub's own download starts from nothing after a break, but takes a blob that is there.
        folder = f"models--{file.repository.replace('/', '--')}"
        blob = Path(constants.HF_HUB_CACHE, folder, "blobs", about.etag)
        blob.parent.mkdir(parents=True, exist_ok=True)
        if damaged := file.cached():
            damaged.unlink()
            blob.unlink(missing_ok=True)
        with FileLock(f"{blob}.albumtool-lock"):
            if not blob.exists():
                _fetch(file, url, about.size, blob, progress)
        return Path(
            hf_hub_download(file.repository, file.name, revision=file.revision, token=False)
        )


def _fetch(file: HubFile, url: str, size: int, blob: Path, progress: Progress) -> None:
    partial = Path(f"{blob}.albumtool-partial")
    partial.touch()
    if size > _ANNOUNCED_BYTES:
        progress.note(f"Downloading {file.repository}, once: {round(size / 1e6)} MB")
    failures = 0
    while (before := partial.stat().st_size) < size:
        try:
            for done in _appending(url, partial):
                if size > _ANNOUNCED_BYTES:
                    progress.advance("Downloading (MB)", done // 10**6, size // 10**6)
            error: Exception = DownloadError("the server sent only a part")
        except Exception as fault:  # the HTTP library's errors vary by the hub's release
            error = fault
        failures = 0 if partial.stat().st_size > before else failures + 1
        if failures == _TRIES:
            raise error
    if partial.stat().st_size != size or not file.matches(partial):
        partial.unlink()
        raise DownloadError(f"{file.name} arrived damaged")
    partial.replace(blob)


def _appending(url: str, partial: Path) -> Iterator[int]:
    """Adds what the file lacks, and yields its length."""
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    headers = build_hf_headers(token=False) | {"Accept-Encoding": "identity"}
    if length := partial.stat().st_size:
        headers["Range"] = f"bytes={length}-"
    wait = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=wait) as response:
        response.raise_for_status()
        with partial.open("ab" if response.status_code == 206 else "wb") as content:
            for block in response.iter_bytes(1 << 20):
                content.write(block)
                yield content.tell()


@contextmanager
def _quiet_hub() -> Iterator[None]:
    from huggingface_hub import constants

    hub_log = logging.getLogger("huggingface_hub")
    level = hub_log.level
    hub_log.setLevel(logging.ERROR)  # its retry notices would bury the one message that helps
    # The hub reads the variable as it is imported, which the caller may already have done.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield
    except Exception as error:  # the hub passes on its HTTP library's errors
        cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else _root_cause(error)
        raise DownloadError(cause) from error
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
