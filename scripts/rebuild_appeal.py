"""Rebuild the vectors of appeal, junk and moments in models/ from their sentences.

The probe learns from the development albums, in the folder that ALBUMTOOL_SHARED names.
"""

import sys
import tomllib
from pathlib import Path

import numpy as np

from albumtool.backbone.vector_file import write_vectors
from albumtool.indexing.cache import Cache
from albumtool.indexing.sentences import embed_sentences
from albumtool.signals.appeal import APPEAL_FILE
from albumtool.signals.junk import JUNK_FILE
from albumtool.signals.moments import MOMENTS_FILE, vocabulary
from albumtool.system.storage import shipped
from albumtool.training.summaries.appeal_fit import fit_appeal


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
    from rated import labelled_albums, picked_albums

    albums = labelled_albums() + picked_albums()
    kinds = tomllib.loads(shipped("junk-prompts.toml").read_text("utf-8"))["kinds"]
    traits = tomllib.loads(shipped("appeal-prompts.toml").read_text("utf-8"))["traits"]
    with Cache() as cache:
        junk = {kind: embed_sentences(sentences, cache=cache) for kind, sentences in kinds.items()}
        pairs = [[embed_sentences(pair, cache=cache) for pair in one] for one in traits.values()]
        moments = [f"a photo of {one}" for each in vocabulary().sentences for one in each]
        write_vectors(shipped(MOMENTS_FILE), {"sentences": embed_sentences(moments, cache=cache)})
    write_vectors(shipped(JUNK_FILE), junk)
    directions = np.array([np.mean([good - bad for good, bad in one], axis=0) for one in pairs])
    rated = [album.for_fitting for album in albums]
    fit_appeal(rated, directions).save(shipped(APPEAL_FILE))


if __name__ == "__main__":
    main()
