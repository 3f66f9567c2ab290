from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command
from albumtool.cli.learn import LOSS_NAMES, Learning, PicksArgument


@command(learning=Learning)
def summaries(
    picks: PicksArgument,
    loss: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"{LOSS_NAMES}. Repeats; all four by default."),
    ] = None,
    mixture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also score this mixture, as it is.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="V-ROUGE over words made from the embeddings alone.")
    ] = False,
    *,
    learning: Learning,
    console: Console,
    options: Options,
) -> None:
    """Score learned mixtures, leaving one album out at a time, beside the baselines."""
    from albumtool.training.summaries.summary_losses import LOSSES

    result = albumtool.evaluate_summaries(
        picks,
        losses=[name.lower() for name in loss or LOSSES],
        mixture=mixture,
        quick=quick,
        **learning.arguments(),
        options=options,
        progress=console,
    )
    rows = [
        (one.method, f"{one.v_rouge:.2f}", f"{one.agreement:.2f}", one.rejected)
        for one in result.methods
    ]
    if console.json:
        fields = {name: value for name, value in asdict(result).items() if name != "skipped"}
        console.print_json(fields, result.skipped)
    elif console.wants_table:
        console.print_table(("Method", "V-ROUGE", "Agreement", "Rejects picked"), rows)
    else:
        for row in rows:
            console.print_fields(*row)
    console.name_skipped(result.skipped)
    console.note(
        f"{len(result.albums)} albums, V-ROUGE over {len(result.methods[0].v_rouge_by_album)}; "
        f"ranking {result.ranking:.2f} by attention, {result.appeal_ranking:.2f} by appeal"
    )
