from contextlib import ExitStack

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.errors import UsageError
from albumtool.indexing.indexer import Indexer
from albumtool.indexing.ray_cluster import connect
from albumtool.progress import SILENT, Progress
from albumtool.results import Indexing


def index(
    library: AlbumSource,
    *,
    ray: str | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Indexing:
    """Embed every photo that the cache lacks, here or on the Ray cluster at the address `ray`."""
    if not options.cache:
        raise UsageError("index only fills the cache, so --no-cache leaves it nothing to do")
    with AlbumLoader(options, progress) as loader, ExitStack() as stack:
        found = find_files(library)
        custom = [loader.model().config.backbone] if options.model else []
        backbones = dict.fromkeys([SIGLIP_NAME, *custom])
        cluster = None if ray is None else stack.enter_context(connect(ray, options.device))
        embedders = (
            cluster.embedder(name, options.exact, loader.weights)
            if cluster
            else loader.embedder(name)
            for name in backbones
        )
        indexers = [Indexer(e, loader.cache, progress, loader.faces, cluster) for e in embedders]
        # A large library gets its snapshot now, so that the next command answers at once.
        is_large = cluster is None and found.survey() is not None
        catalog, photos = loader.extract(
            found, indexers, (lambda whole: whole) if is_large else None
        )
        for indexer in indexers:
            indexer.require_stored()
        embedded = len(set().union(*(indexer.embedded for indexer in indexers)))
        if is_large:
            del indexers, indexer  # they hold every feature
            loader.read(found, with_resaves=True)
    return Indexing(
        library=found.name,
        count=len(photos),
        embedded=embedded,
        needs_exact=options.exact,
        skipped=catalog.skipped,
        left_out=catalog.left_out,
    )
