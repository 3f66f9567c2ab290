from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command
from albumtool.cli.learn import RefitAppeal, Rejects
from albumtool.events.labels import everyday

if TYPE_CHECKING:
    from albumtool.training.events.event_measures import EventMeasures

_Split = Annotated[
    Path | None, typer.Option(metavar="LIST", help="Score only these albums, one a line.")
]
_Unseen = Annotated[
    bool, typer.Option("--unseen", help="Leave out the albums that the model was trained on.")
]


@command()
def events(
    dataset: Annotated[
        str, typer.Argument(metavar="DATASET", help="Labelled albums, as `train` reads them.")
    ],
    split: _Split = None,
    unseen: _Unseen = False,
    *,
    console: Console,
    options: Options,
) -> None:
    """Score the naming of events, beside a per-photo classifier averaged over the album."""
    from albumtool.training.evaluate_events import evaluate_events

    result = evaluate_events(dataset, split=split, unseen=unseen, options=options, progress=console)
    methods = {"peta": result.peta, "baseline": result.baseline}
    if console.json:
        fields = {
            "dataset": dataset,
            **{name: measures_json(measures) for name, measures in methods.items()},
            "labels": result.labels,
            "albums": [asdict(album) for album in result.albums],
            "seen": result.seen,
        }
        console.print_json(fields, result.skipped)
    else:
        _print_measures(methods, console)
    console.name_skipped(result.skipped)
    console.note(f"albums scored: {len(result.albums)}")


@command()
def ranking(
    dataset: Annotated[
        str,
        typer.Argument(
            metavar="DATASET", help="ML-CUFED's folder, or picks as `learn` reads them."
        ),
    ],
    split: _Split = None,
    unseen: _Unseen = False,
    rejects: Rejects = None,
    refit_appeal: RefitAppeal = False,
    *,
    console: Console,
    options: Options,
) -> None:
    """Score the order of `rank` by Spearman's correlation, beside confidence and chance."""
    from albumtool.training.evaluate_ranking import evaluate_ranking

    result = evaluate_ranking(
        dataset,
        split=split,
        unseen=unseen,
        rejects=rejects,
        refit_appeal=refit_appeal,
        options=options,
        progress=console,
    )
    rows = [(method, f"{value:z.3f}") for method, value in asdict(result.mean).items()]
    if console.json:
        albums = [{"album": name, **asdict(own)} for name, own in result.albums]
        fields = {"dataset": dataset, "spearman": asdict(result.mean), "albums": albums}
        console.print_json(fields, result.skipped)
    elif console.wants_table:
        console.print_table(("Ordered by", "Mean Spearman"), rows)
    else:
        for row in rows:
            console.print_fields(*row)
    console.name_skipped(result.skipped)
    console.note(f"albums scored: {len(result.albums)}")


def measures_json(measures: "EventMeasures") -> dict[str, Any]:
    fields = asdict(measures)
    return {"map": fields.pop("mean_average_precision"), **fields}


def _print_measures(methods: "dict[str, EventMeasures]", console: Console) -> None:
    """Three tables; in a pipe, each line starts with its table's name."""
    named = everyday if console.wants_table else str

    def show(name: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        if not console.wants_table:
            for row in rows:
                console.print_fields(name, *row)
        elif rows:
            console.print_table(columns, rows)

    show(
        "overall",
        ("Method", "mAP %", "Accuracy %", "Mean class accuracy %"),
        [
            (name, *_percent(m.mean_average_precision, m.accuracy, m.mean_class_accuracy))
            for name, m in methods.items()
        ],
    )
    show(
        "class",
        ("Event", "Albums", "AP %", "Accuracy %", "Baseline AP %", "Baseline accuracy %"),
        [
            (
                named(own.label),
                own.albums,
                *_percent(own.average_precision, own.accuracy),
                *_percent(other.average_precision, other.accuracy),
            )
            for own, other in zip(*(m.classes for m in methods.values()), strict=True)
        ],
    )
    show(
        "confusion",
        ("Method", "Event", "Taken for", "Albums"),
        [
            (name, named(confusion.label), named(confusion.taken_for), confusion.albums)
            for name, measures in methods.items()
            for confusion in measures.confusions
        ],
    )


def _percent(*shares: float) -> list[str]:
    return [f"{100 * share:.2f}" for share in shares]
