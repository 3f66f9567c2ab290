from pathlib import Path
from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.evaluate_events import measures_json
from albumtool.cli.frame import command


@command()
def train(
    dataset: Annotated[
        str,
        typer.Argument(
            metavar="DATASET",
            help="A folder of <Label>/<album>/<photos>, a CSV file (album,label), "
            "ML-CUFED's folder, or a TOML file that describes new events.",
        ),
    ],
    out: Annotated[str, typer.Option(metavar="FILE", help="Where to write the model.")],
    split: Annotated[
        Path | None, typer.Option(metavar="LIST", help="Train only on these albums, one a line.")
    ] = None,
    validation: Annotated[
        Path | None, typer.Option(metavar="LIST", help="The albums that decide when to stop.")
    ] = None,
    validation_share: Annotated[
        float, typer.Option(metavar="SHARE", help="Without that list, hold back this share.")
    ] = 0.2,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME", help="A timm model, such as resnet50.a1_in1k.")
    ] = None,
    from_scratch: Annotated[
        bool,
        typer.Option(
            "--from-scratch", help="Build the paper's full-width model; do not start from --model."
        ),
    ] = False,
    sample_size: Annotated[
        int, typer.Option(metavar="N", help="Photos that PETA sees at once.")
    ] = 32,
    sampling: Annotated[str, typer.Option(metavar="NAME", help="random or uniform.")] = "random",
    positions: Annotated[
        bool, typer.Option(help="Add a learned encoding of each place in the sample.")
    ] = True,
    loss: Annotated[
        str, typer.Option(metavar="NAME", help="asymmetric, focal or cross-entropy.")
    ] = "asymmetric",
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="At most; 60, or 20 with no validation albums.")
    ] = None,
    patience: Annotated[
        int, typer.Option(metavar="N", help="Stop after N epochs that are no better.")
    ] = 10,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="AdamW's peak rate.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of every random choice.")] = 0,
    *,
    console: Console,
    options: Options,
) -> None:
    """Train a model for --model, on albums or from a few sentences."""
    recipe = albumtool.Recipe(
        backbone=backbone,
        from_scratch=from_scratch,
        sample_size=sample_size,
        sampling=sampling.lower(),
        positions=positions,
        loss=loss.lower(),
        epochs=epochs,
        patience=patience,
        learning_rate=learning_rate,
        validation_share=validation_share,
        seed=seed,
    )
    result = albumtool.train(
        dataset,
        out,
        split=split,
        validation=validation,
        recipe=recipe,
        options=options,
        progress=console,
    )
    measures = result.validation
    if console.json:
        fields = {
            "out": result.path,
            "labels": result.labels,
            "backbone": result.backbone,
            "training_albums": result.training_albums,
            "validation_albums": result.validation_albums,
            "epochs": result.epochs,
            "best_epoch": result.best_epoch,
            "validation": measures and measures_json(measures),
        }
        console.print_json(fields, result.skipped)
    elif not console.wants_table:
        console.print_paths([result.path])
    console.name_skipped(result.skipped)
    if result.training_albums:
        console.note(
            f"learnt {', '.join(result.labels)} from {len(result.training_albums)} albums, "
            f"and kept epoch {result.best_epoch} of {result.epochs}"
        )
    if measures:
        console.note(
            f"on the {len(result.validation_albums)} validation albums: "
            f"mAP {measures.mean_average_precision:.1%}, accuracy {measures.accuracy:.1%}"
        )
    console.note(
        f"wrote {result.path}, which knows {len(result.labels)} events; give it to --model"
    )
