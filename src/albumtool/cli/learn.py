from pathlib import Path
from typing import Annotated

import typer

from albumtool.api.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command

PicksArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="PICKS...",
        help="A CSV file (album,picker,photo), or albums that each hold a folder of favourites.",
    ),
]
LOSS_NAMES = "overlap, v-rouge, complement or surrogate"
Passes = Annotated[int, typer.Option(metavar="N", help="Passes over the albums.")]
Components = Annotated[int, typer.Option(metavar="N", help="Keep at most N components.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Seed of every random choice.")]
Words = Annotated[
    bool,
    typer.Option("--words", help="Also learn from visual words, which are slow to find."),
]
RefitAppeal = Annotated[
    bool,
    typer.Option(
        "--refit-appeal",
        help="Score each album's appeal with a probe fitted on the others. "
        "For albums that the shipped probe has seen.",
    ),
]
Rejects = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A CSV file (album,photo,votes) of photos never to show."),
]


@command
def learn(
    picks: PicksArgument,
    out: Annotated[str, typer.Option(metavar="FILE", help="Where to write the mixture.")],
    loss: Annotated[str, typer.Option(metavar="NAME", help=f"{LOSS_NAMES}.")] = "overlap",
    passes: Passes = 20,
    components: Components = 12,
    seed: Seed = 0,
    words: Words = False,
    refit_appeal: RefitAppeal = False,
    rejects: Rejects = None,
    *,
    console: Console,
    options: Options,
) -> None:
    """Learn weights for `summarize --mixture` from summaries that you like."""
    from albumtool.training import learn as api
    from albumtool.training.summaries.large_margin import Settings

    result = api.learn(
        picks,
        out,
        settings=Settings(loss=loss.lower(), passes=passes, components=components, seed=seed),
        words=words,
        refit_appeal=refit_appeal,
        rejects=rejects,
        options=options,
        progress=console,
    )
    weights = result.mixture.weights
    if console.json:
        fields = {"out": result.path, "albums": result.albums, "pruned": result.pruned}
        rounded = {name: round(weight, 6) for name, weight in weights.items()}
        console.print_json({**fields, "components": rounded}, result.skipped)
    elif console.wants_table:
        console.print_table(("Component", "Weight"), [(n, f"{w:.3f}") for n, w in weights.items()])
    else:
        for name, weight in weights.items():
            console.print_fields(name, f"{weight:.3f}")
    for file in result.skipped:
        console.warn(f"skipped {file.path}: {file.reason}")
    console.note(f"wrote {result.path}; use it with `albumtool summarize --mixture`")
