"""The commands, under their names."""

from typing import Annotated

import typer

from albumtool import __version__
from albumtool.cli import (
    cache,
    classify,
    clean,
    duplicates,
    evaluate_events,
    evaluate_summaries,
    find,
    index,
    junk,
    learn,
    organize,
    people,
    rank,
    review,
    scan,
    summarize,
    train,
    verify,
)
from albumtool.cli.help_text import EverydayFirst, PlainCommand

app = typer.Typer(
    cls=EverydayFirst, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)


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


app.command(cls=PlainCommand)(summarize.summarize)
app.command(cls=PlainCommand)(review.review)
app.command(cls=PlainCommand)(classify.classify)
app.command(cls=PlainCommand)(rank.rank)
app.command(cls=PlainCommand)(find.find)
app.command(cls=PlainCommand)(people.people)
app.command(cls=PlainCommand)(duplicates.duplicates)
app.command(cls=PlainCommand)(junk.junk)
app.command(cls=PlainCommand)(clean.clean)
app.command(cls=PlainCommand)(organize.organize)
app.command(cls=PlainCommand)(verify.verify)
app.command(cls=PlainCommand)(scan.scan)
app.command(cls=PlainCommand)(index.index)
app.add_typer(cache.app, name="cache")

app.command(cls=PlainCommand)(train.train)
app.command(cls=PlainCommand)(learn.learn)
evaluate = typer.Typer(
    cls=EverydayFirst, no_args_is_help=True, help="The papers' measures, beside their baselines."
)
evaluate.command(cls=PlainCommand)(evaluate_events.events)
evaluate.command(cls=PlainCommand)(evaluate_events.ranking)
evaluate.command(cls=PlainCommand)(evaluate_summaries.summaries)
app.add_typer(evaluate, name="evaluate")
