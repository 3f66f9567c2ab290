from albumtool.api.loader import Reader
from albumtool.api.options import DEFAULTS, AlbumSource, Options
from albumtool.progress import SILENT, Progress
from albumtool.results import Classification


def classify(
    album: AlbumSource, *, options: Options = DEFAULTS, progress: Progress = SILENT
) -> Classification:
    """Name the album's event, from at most 128 photos spread over it."""
    with Reader(options, progress) as reader:
        found = reader.find(album)
        model = reader.model()
        loaded = reader.load_for_events(found, model.config.backbone)
    events = loaded.events(model)
    labels = tuple(event.label for event in events if event.score >= model.config.threshold)
    return Classification(**loaded.account, labels=labels, events=events)
