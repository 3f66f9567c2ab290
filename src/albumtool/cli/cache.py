from dataclasses import asdict

import typer

from albumtool.cli.console import Console
from albumtool.cli.frame import command
from albumtool.cli.help_text import EverydayFirst, PlainCommand

app = typer.Typer(
    cls=EverydayFirst, no_args_is_help=True, help="Show, trim or empty the cache of embeddings."
)


@app.command(cls=PlainCommand)
@command()
def info(*, console: Console) -> None:
    """Show where the cache is and what it holds."""
    from albumtool.indexing.cache_care import cache_info

    found = cache_info()
    if console.json:
        console.print_json(asdict(found))
    elif console.wants_table:
        row = found.folder, f"{found.size / 1e6:.1f} MB", found.files, found.embeddings
        console.print_table(("Folder", "Size", "Files", "Embeddings"), [row])
    else:
        for field in asdict(found).items():
            console.print_fields(*field)


@app.command(cls=PlainCommand)
@command(without=["null"])
def prune(*, console: Console) -> None:
    """Forget deleted and edited photos and outdated values, sparing unplugged folders."""
    from albumtool.indexing.cache_care import prune_cache

    forgotten = prune_cache()
    if console.json:
        console.print_json({"forgotten": forgotten})
    console.note(f"Files forgotten: {forgotten}")


@app.command(cls=PlainCommand)
@command(without=["null"])
def clear(*, console: Console) -> None:
    """Empty the cache. The downloaded backbone stays."""
    from albumtool.indexing.cache_care import clear_cache

    freed = clear_cache()
    if console.json:
        console.print_json({"freed": freed})
    console.note(f"Freed {freed / 1e6:.1f} MB")
