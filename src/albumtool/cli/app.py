"""The commands, under their names."""

from typing import Annotated

import typer

from albumtool import __version__
from albumtool.cli import (
    cache,
    classify,
    evaluate_events,
    evaluate_summaries,
    index,
    learn,
    organize,
    rank,
    scan,
    summarize,
    train,
    verify,
)

# Plain help starts several times faster than rich's.
app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"albumtool {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def albumtool(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Name the event in a folder of photos, rank the photos, and pick the few that tell the story.

    Try: albumtool summarize FOLDER --k 10 --out best
    """


app.command()(summarize.summarize)
app.command()(classify.classify)
app.command()(rank.rank)
app.command()(organize.organize)
app.command()(verify.verify)
app.command()(scan.scan)
app.command()(index.index)
app.command()(train.train)
app.command()(learn.learn)

evaluate = typer.Typer(no_args_is_help=True, help="The papers' measures, beside their baselines.")
evaluate.command()(evaluate_events.events)
evaluate.command()(evaluate_events.ranking)
evaluate.command()(evaluate_summaries.summaries)
app.add_typer(evaluate, name="evaluate")
app.add_typer(cache.app, name="cache")
