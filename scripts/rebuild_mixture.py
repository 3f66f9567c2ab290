"""Rebuild models/mixture.json from the development albums that ALBUMTOOL_SHARED names."""

import sys
from pathlib import Path

from albumtool.cli.console import Console
from albumtool.summary.mixture import save_mixture
from albumtool.system.storage import shipped


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
    from rated import labelled_albums, mixture_from, picked_albums

    mixture = mixture_from(labelled_albums() + picked_albums(), Console())
    save_mixture(mixture, shipped("mixture.json"))


if __name__ == "__main__":
    main()
