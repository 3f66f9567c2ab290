"""Which files make up an album. Opens none of them."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.photos import export_parts, names
from albumtool.photos.bundles import NOT_AN_ORIGINAL, holds_no_originals
from albumtool.photos.files import FileFault, names_in, reason_for
from albumtool.photos.inventory import LEADS_UP, leads_up, without_parts
from albumtool.photos.photo import Omission
from albumtool.photos.set_aside import lies_aside, skip_set_aside
from albumtool.photos.unseen import PLACEHOLDER
from albumtool.system.paths import common_folder, folder_of, real_path
from albumtool.system.trees import walk

_EXTRA = names.SIDECAR | names.VIDEO
_LARGEST_LIVE_VIDEO = 64 << 20

FilesWrittenIn = Callable[[Path], Collection[Path]]


@dataclass(frozen=True)
class Listing:
    stills: tuple[Path, ...]  # every candidate picture, RAW included
    extras: tuple[Path, ...] = ()  # sidecars and videos
    unlisted: frozenset[Path] = frozenset()  # beside listed files; they count only as companions
    skipped: tuple[Omission, ...] = ()
    left_out: tuple[Omission, ...] = ()
    outputs: tuple[Path, ...] = ()  # subfolders that albumtool wrote into
    # The links to a file and, if it is one itself, where it leads.
    other_names: Mapping[Path, Sequence[Path]] = field(default_factory=dict)
    root: Path | None = None  # the album's folder, unless it is a list
    sources: tuple[Path, ...] = ()  # several folders, each to be read as if it were the only one
    with_videos: bool = False  # if not, only a Live Photo's is used
    ignores_folders: bool = False  # their names then date nothing

    @cached_property
    def top(self) -> Path:
        """The album's folder or, of a list, the one that holds all its files. Absolute."""
        if self.root is not None:
            return Path(os.path.abspath(self.root))
        return common_folder((*self.stills, *self.videos))

    @cached_property
    def tops(self) -> tuple[Path, ...]:
        """The album's own folders, the outermost first."""
        absolute = (Path(os.path.abspath(source)) for source in self.sources)
        return tuple(sorted(absolute, key=lambda top: len(top.parts))) or (self.top,)

    @cached_property
    def videos(self) -> tuple[Path, ...]:
        """Those that are wanted for their own sake."""
        listed = (path for path in self.extras if self.with_videos and path not in self.unlisted)
        return tuple(path for path in listed if names.is_video(path.name))

    @cached_property
    def likely_companions(self) -> frozenset[Path]:
        """Stills that need no decoding: RAW files beside a developed picture, and originals
        beside their edit."""
        shots = defaultdict(list)
        for path in self.stills:
            name = names.parse_name(path.name)
            shots[folder_of(path), name.shot].append((name, path))
        likely = [*filter(self.unlisted.__contains__, self.stills)] if self.unlisted else []
        for shot in (shot for shot in shots.values() if len(shot) > 1):
            best = min(name.rank[:2] for name, _ in shot)
            likely += (path for name, path in shot if name.rank[:2] > best)
        return frozenset(likely)

    @cached_property
    def maybe_live(self) -> tuple[Path, ...]:
        """The small videos with a still's name. Only their headers tell whether they are its."""

        def key(path: Path) -> tuple[str, str]:
            folder = export_parts.as_one_export(os.path.abspath(folder_of(path)))
            return folder, names.unnumbered(names.parse_name(path.name).shot)

        videos = [p for p in self.extras if names.split_suffix(p.name)[1] in names.LIVE_VIDEO]
        shots = set(map(key, self.stills)) if videos else ()
        return tuple(path for path in videos if key(path) in shots and _is_small(path))


def _is_small(video: Path) -> bool:
    try:
        return video.stat().st_size <= _LARGEST_LIVE_VIDEO
    except OSError:
        return True  # reading it names the fault


def _nothing_written(folder: Path) -> Collection[Path]:
    return ()


def find_photos(folder: Path, written: FilesWrittenIn = _nothing_written) -> Listing:
    """Everything under `folder`, but for what `written` says albumtool put in a subfolder."""
    require_folder(folder)
    finder = _Finder(written, [folder])
    finder.walk(folder)
    for omission in finder.skipped:
        if omission.path == folder:
            raise AlbumtoolError(f"cannot read {folder}: {omission.reason}")
    listing = finder.finish()
    if not os.path.isdir(folder):
        raise AlbumtoolError(f"{folder} went away while it was being read")
    return listing


def require_folder(folder: Path) -> None:
    try:
        is_folder = stat.S_ISDIR(os.stat(folder).st_mode)
    except OSError as error:
        reason = reason_for(folder, error)
        if reason is FileFault.VANISHED:
            raise UsageError(f"no such folder: {folder}") from error
        raise AlbumtoolError(f"cannot read {folder}: {reason}") from error
    if not is_folder:
        raise UsageError(f"not a folder: {folder}")


def list_photos(paths: Iterable[Path], written: FilesWrittenIn = _nothing_written) -> Listing:
    """The named files and folders, with the companions that lie beside the files."""
    finder = _Finder(written, [])
    real_folders: dict[Path, str] = {}
    listed = [*without_parts([*paths], names.is_clutter)]
    for path in [*filterfalse(lies_aside, listed)] or listed:
        if "\0" in str(path):
            finder.skipped.append(Omission(path, FileFault.BAD_NAME))
            continue
        try:
            mode = os.lstat(path).st_mode
        except OSError as error:
            finder.skipped.append(Omission(path, reason_for(path, error)))
            continue
        if stat.S_ISDIR(mode):
            finder.walk(path)
        elif stat.S_ISLNK(mode):
            finder.links.append(path)
        elif stat.S_ISREG(mode):
            if path.parent not in real_folders:
                real_folders[path.parent] = real_path(path.parent)
            finder.add(path, os.path.join(real_folders[path.parent], path.name))
    return finder.finish(look_beside=True)


class _Finder:
    def __init__(self, written: FilesWrittenIn, roots: list[Path]) -> None:
        self.written = written
        self.roots = roots
        self.outputs: list[Path] = []
        self.ours: set[Path] = set()
        self.walked: set[str] = set()
        self.files: dict[str, Path] = {}  # by real path
        self.links: list[Path] = []  # followed last, so that a file wins over a link to it
        self.links_to: dict[str, list[Path]] = defaultdict(list)  # by real path
        self.skipped: list[Omission] = []
        self.left_out: list[Omission] = []

    def add(self, path: Path, real: str) -> None:
        self.files.setdefault(real, path)

    def walk(self, root: Path, is_album: bool = True) -> None:
        for folder in walk(root, names.is_clutter, self.walked):
            if folder.error:
                self.skipped.append(Omission(folder.path, reason_for(folder.path, folder.error)))
            is_subfolder = folder.path is not root or not is_album
            if is_subfolder:
                skip_set_aside(folder)
            if is_subfolder and names.MANIFEST_NAME in folder.passed_over:
                self.outputs.append(folder.path)
                self.ours.update(self.written(folder.path))
            self.left_out += (
                Omission(folder.path / name, "it is only in iCloud")
                for name in folder.passed_over
                if name.endswith(PLACEHOLDER)
                and names.is_photo_or_video(name.removesuffix(PLACEHOLDER))
            )
            prefix = os.path.join(folder.real, "")
            for entry in folder.others:
                path = folder.path / entry.name
                if self.ours and path in self.ours:
                    continue
                try:
                    if entry.is_symlink():
                        self.links.append(path)
                    elif entry.is_file():
                        self.add(path, prefix + entry.name)
                except OSError as error:
                    self.skipped.append(Omission(path, reason_for(path, error)))

    def follow(self, link: Path) -> None:
        is_still = names.split_suffix(link.name)[1] in names.STILL
        try:
            mode = os.stat(link).st_mode
        except OSError as error:
            reason = reason_for(link, error)
            omission = Omission(
                link, FileFault.BROKEN_LINK if reason is FileFault.VANISHED else reason
            )
            (self.skipped if is_still else self.left_out).append(omission)
            return
        real = real_path(link)
        if stat.S_ISDIR(mode) and real not in self.walked:
            if leads_up(link, self.roots):
                self.left_out.append(Omission(link, LEADS_UP))
            else:
                self.walk(link, is_album=not self.roots)
        elif stat.S_ISREG(mode):
            self.links_to[real].append(link)
            first = self.files.get(real)
            if first is None:
                self.add(link, real)
            elif is_still and names.split_suffix(first.name)[1] not in names.STILL:
                self.files[real] = link  # only the link's name says that it is a photo
                self.left_out.append(Omission(first, f"the same file as {link}"))
            else:
                self.left_out.append(Omission(link, f"the same file as {first}"))

    def finish(self, look_beside: bool = False) -> Listing:
        while self.links:  # a linked folder can hold more links
            links, self.links = sorted(set(self.links)), []
            folders = [link for link in links if os.path.isdir(link)]
            self.links += set(links).difference(folders) if folders else ()
            for link in folders or links:
                self.follow(link)
        stills, extras = [], []
        is_derived = cache(lambda folder: holds_no_originals(Path(os.path.abspath(folder))))
        for path in self.files.values():
            suffix = names.split_suffix(path.name)[1]
            if is_derived(folder_of(path)):
                self.left_out.append(Omission(path, NOT_AN_ORIGINAL))
            elif suffix in names.STILL:
                stills.append(path)
            elif suffix in _EXTRA:
                extras.append(path)
            else:
                self.left_out.append(Omission(path, names.why_unused(path.name)))
        media = stills + [path for path in extras if names.is_video(path.name)]
        more_stills, more_extras = self.beside(media) if look_beside else ([], [])
        more_extras += self.in_other_parts(media)
        stills = sorted(stills + more_stills, key=str)
        return Listing(
            stills=tuple(stills),
            extras=tuple(sorted(extras + more_extras, key=str)),
            unlisted=frozenset(more_stills + more_extras),
            skipped=in_path_order(self.skipped),
            left_out=in_path_order(self.left_out),
            outputs=tuple(self.outputs),
            other_names={self.files[r]: (Path(r), *links) for r, links in self.links_to.items()},
            root=self.roots[0] if self.roots else None,
        )

    def in_other_parts(self, stills: list[Path]) -> list[Path]:
        """The sidecars that lie at the stills' paths in parts of a Takeout beside the album."""
        listed = cache(names_in)
        folders = {os.path.abspath(folder) for folder in {*map(folder_of, stills)}}
        others = {
            o for folder in folders for o in export_parts.in_other_parts(Path(folder), listed)
        }
        return [
            other / name
            for other in others
            if str(other) not in folders and real_path(other) not in self.walked
            for name in listed(other)
            if name.lower().endswith(".json")
        ]

    def beside(self, stills: list[Path]) -> tuple[list[Path], list[Path]]:
        """The unlisted stills, and the sidecars and videos, that may belong to listed stills."""
        listed: dict[Path, dict[str, list[names.Name]]] = defaultdict(lambda: defaultdict(list))
        for path in stills:
            name = names.parse_name(path.name)
            listed[path.parent][name.shot].append(name)
        seen = {omission.path for omission in self.skipped + self.left_out}
        seen.update(self.files.values())
        more_stills, more_extras = [], []
        for folder, shots in listed.items():
            real_folder = real_path(folder)
            try:
                entries = os.listdir(folder)
            except OSError as error:
                reason_for(folder, error)  # a folder that may be entered but not listed is fine
                continue
            for entry in entries:
                name, path = names.parse_name(entry), folder / entry
                if names.is_clutter(entry) or path in seen:
                    continue
                if os.path.join(real_folder, entry) in self.files:
                    continue
                if name.suffix in _EXTRA and os.path.isfile(path):
                    more_extras.append(path)
                elif name.suffix in names.STILL and any(
                    other.rank < name.rank for other in shots.get(name.shot, ())
                ):
                    more_stills.append(path)
        return more_stills, more_extras


def in_path_order(omissions: Iterable[Omission]) -> tuple[Omission, ...]:
    return tuple(sorted(omissions, key=lambda omission: names.natural_key(str(omission.path))))
