import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.signals.visual_words import WORD_KINDS, check_words_available
from albumtool.summary.mixture import Mixture, is_mixture_file, save_mixture
from albumtool.training.datasets.references import Refitter, read_references, skipped_in
from albumtool.training.summaries.large_margin import (
    Settings,
    learn_mixture,
    training_examples_from,
    without_poor_references,
)


@dataclass(frozen=True)
class Learned:
    path: Path
    mixture: Mixture
    albums: tuple[str, ...]
    pruned: int  # references dropped as no better than random photos
    skipped: tuple[Omission, ...]


def learn(
    picks: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    words: bool = False,
    refit_appeal: bool = False,
    rejects: PathLike | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Learned:
    """Learn a mixture for `summarize` from reference summaries, and write it to `out`.

    `picks` is one or more CSV files, or folders of albums that each hold a folder of favourites.
    The other arguments are the command's options of the same names.
    """
    if rejects is not None and not refit_appeal:
        raise UsageError("--rejects only informs the appeal probe; add --refit-appeal")
    _check_target(out)
    if words:
        check_words_available(WORD_KINDS)
    with AlbumLoader(options, progress) as loader:
        albums = read_references(picks, rejects, loader)
        if words and any(one.album is None for one in albums):
            raise UsageError("--words needs photos, not stored embeddings")
        examples = [one.with_pixel_words(loader) if words else one.example for one in albums]
        if refit_appeal:
            examples = Refitter(albums, loader.model()).refitted(examples)
    kept = [without_poor_references(example, settings.seed) for example in examples]
    pruned = 0
    for before, after in zip(examples, kept, strict=True):
        if dropped := len(before.references) - len(after.references):
            pruned += dropped
            progress.note(
                f"{before.name}: dropped {dropped} of {len(before.references)} references, "
                "which random photos often beat"
            )
    mixture = learn_mixture(training_examples_from(kept, progress), settings, progress)
    save_mixture(mixture, Path(out))
    names = tuple(example.name for example in examples)
    return Learned(Path(out), mixture, names, pruned, skipped_in(albums))


def _check_target(out: PathLike) -> None:
    if out == "" or os.path.isdir(out):
        raise UsageError("--out must name a file, such as mixture.json")
    if os.path.lexists(out) and (os.path.islink(out) or not is_mixture_file(Path(out))):
        raise UsageError(f"{out} exists and is not a mixture file; choose another name")
    try:
        tempfile.TemporaryFile(dir=Path(out).parent).close()
    except OSError as error:
        raise AlbumtoolError(f"cannot write {out}: {error.strerror}") from error
