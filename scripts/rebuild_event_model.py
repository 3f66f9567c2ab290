"""Rebuild models/events.safetensors from the caption bank.

Only its scene centre and calibration come from photos: the albums that ALBUMTOOL_SHARED names.
"""

import argparse
import sys
from pathlib import Path

import torch

from albumtool.cli.console import Console
from albumtool.events.model_file import SHIPPED_FILE, load_model, save_model
from albumtool.events.peta import EventModel, PetaConfig
from albumtool.indexing.cache import Cache
from albumtool.indexing.sentences import embed_sentences
from albumtool.system.storage import shipped
from albumtool.training.events.caption_bank import load_bank
from albumtool.training.events.from_captions import train_on_bank
from albumtool.training.events.peta_torch import Peta

THRESHOLD = 0.4


def trained(steps: int, seed: int) -> EventModel:
    console = Console()
    bank = load_bank()
    with Cache(progress=console) as cache:
        vectors = embed_sentences(bank.sentences, progress=console, cache=cache)
    torch.manual_seed(seed)
    shape = {"scenes": len(vectors), "direct": False, "occasions": bank.occasions}
    network = Peta(PetaConfig(bank.labels, threshold=THRESHOLD, **shape))
    network.scene_keys.copy_(torch.from_numpy(vectors))
    train_on_bank(network, bank, steps, 2e-3, seed, console)
    return network.to_model()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=shipped(SHIPPED_FILE))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--refit", action="store_true", help="only what comes from photos")
    arguments = parser.parse_args()

    sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
    from named import first_albums, fitted, new_albums

    model = load_model() if arguments.refit else trained(arguments.steps, arguments.seed)
    save_model(fitted(model, new_albums(), first_albums()), arguments.out)


if __name__ == "__main__":
    main()
