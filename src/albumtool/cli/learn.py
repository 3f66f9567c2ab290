from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import albumtool
from albumtool.album.options import Options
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


@dataclass(frozen=True)
class Learning:
    """The flags that `learn` and `evaluate summaries` share."""

    passes: Annotated[int, typer.Option(metavar="N", help="Passes over the albums.")] = 20
    components: Annotated[int, typer.Option(metavar="N", help="Keep at most N components.")] = 12
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of every random choice.")] = 0
    words: Annotated[
        bool, typer.Option("--words", help="Also learn from visual words, which are slow to find.")
    ] = False
    refit_appeal: RefitAppeal = False
    rejects: Rejects = None

    def arguments(self, **settings: Any) -> dict[str, Any]:
        """As the API takes them."""
        given = asdict(self)
        numbers = {name: given.pop(name) for name in ("passes", "components", "seed")}
        return given | {"settings": albumtool.Settings(**numbers | settings)}


@command(learning=Learning)
def learn(
    picks: PicksArgument,
    out: Annotated[str, typer.Option(metavar="FILE", help="Where to write the mixture.")],
    loss: Annotated[str, typer.Option(metavar="NAME", help=f"{LOSS_NAMES}.")] = "overlap",
    *,
    learning: Learning,
    console: Console,
    options: Options,
) -> None:
    """Learn a mixture for --mixture from summaries that you like."""
    arguments = learning.arguments(loss=loss.lower())
    result = albumtool.learn(picks, out, **arguments, options=options, progress=console)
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
    console.name_skipped(result.skipped)
    console.note(f"wrote {result.path}; use it with `albumtool summarize --mixture`")
