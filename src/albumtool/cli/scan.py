from collections.abc import Sequence
from typing import TYPE_CHECKING

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import album_source, command
from albumtool.cli.shared_options import MODEL_OPTIONS, AlbumArgument
from albumtool.output.wording import iso, when

if TYPE_CHECKING:
    from albumtool.photos.photo import Photo


@command(without=MODEL_OPTIONS)
def scan(album: AlbumArgument, *, console: Console, options: Options) -> None:
    """Show what albumtool sees in a folder, and why it leaves a file out."""
    result = albumtool.scan(album_source(album, console), options=options, progress=console)
    if console.json:
        photos = [_fields(photo) for photo in result.photos]
        videos = [
            _fields(video) | {"seconds": round(video.seconds, 3) if video.width else None}
            for video in result.videos
        ]
        cameras = [
            {"camera": c.name, "count": c.count, "first": iso(c.first), "last": iso(c.last)}
            for c in result.cameras
        ]
        console.print_result(result, {"photos": photos, "videos": videos, "cameras": cameras})
    elif console.wants_table:
        columns = ("Photo", "Size", "Taken", "Position", "Marks", "Companions")
        console.print_table(columns, map(_row, (*result.photos, *result.videos)))
    else:
        console.print_paths(photo.path for photo in result.photos)
    for camera in result.cameras:
        span = f", {when(camera.first)} to {when(camera.last)}" if camera.first else ""
        console.note(f"camera {camera.name}: {camera.count} of the photos{span}")
    for omission in result.left_out:
        console.note(f"left out {omission.path}: {omission.reason}")
    console.count_files(result.album, result.count, result.skipped, result.left_out, result.videos)


def _fields(photo: "Photo") -> dict[str, object]:
    return {
        "path": photo.path,
        "width": photo.width or None,
        "height": photo.height or None,
        "taken": iso(photo.taken, photo.known_to),
        "dated_by": photo.dated_by,
        "latitude": photo.latitude,
        "longitude": photo.longitude,
        "camera": photo.camera,
        "stars": max(photo.stars, 0),
        "favourite": photo.favourite,
        "rejected": photo.rejected,
        "private": photo.private,
        "companions": photo.companions,
    }


def _row(photo: "Photo") -> Sequence[object]:
    position = "" if photo.latitude is None else f"{photo.latitude:.4f}, {photo.longitude:.4f}"
    companions = ", ".join(path.name for path in photo.companions)
    taken = f"{when(photo.taken, photo.known_to)} ({photo.dated_by})" if photo.taken else ""
    flags = [name for name in ("favourite", "rejected", "private") if getattr(photo, name)]
    marks = " ".join(["*" * photo.stars, *flags]).strip()
    return photo.path, f"{photo.width} x {photo.height}", taken, position, marks, companions
