"""Plant blurred copies, bursts, screenshots, documents and black frames in the six photo albums,
and count how many a summary picks.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/planted.py [--seed N]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import albumtool

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.planted import plant

SIZES = (10, 20)


def main(seed):
    totals = {k: [0, 0, 0] for k in SIZES}
    junk_count = burst_count = 0
    for number, album in enumerate(sorted(Path(os.environ["ALBUMTOOL_SHARED"]).glob("albums/*/*"))):
        photos = sorted(album.glob("*.jpg"))
        # Copies of the photos that would be picked anyway are the hardest to resist.
        favourites = sorted(pick.path for pick in albumtool.summarize(album, 10).picks)
        with tempfile.TemporaryDirectory() as folder:
            junk, bursts = plant(favourites, Path(folder), seed=6 * seed + number)
            everything = [*photos, *Path(folder).iterdir()]
            junk_count, burst_count = junk_count + len(junk), burst_count + len(bursts)
            for k in SIZES:
                picked = {pick.path for pick in albumtool.summarize(everything, k).picks}
                for path in picked & set(junk):
                    print(f"{album.name}, k = {k}: picked {path.name}")
                shots = [len(picked & set(burst)) for burst in bursts]
                totals[k][0] += len(picked & set(junk))
                totals[k][1] += sum(count > 0 for count in shots)
                totals[k][2] += sum(count > 1 for count in shots)
    for k, (junk_picked, shown, repeated) in totals.items():
        print(
            f"k = {k}: {junk_picked} of {junk_count} junk pictures picked; "
            f"of {burst_count} bursts, {shown} shown and {repeated} shown more than once"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    main(parser.parse_args().seed)
