"""Embedding 12 MP JPEGs on the CPU: the default path against the plain loop, start-up left out."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from workloads import phone_photos

from albumtool.backbone.embedder import choose_embedder
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor

BATCH = 16


def plain_loop(paths):
    """Decode in full, resize, and run the backbone in fp32, in batches."""
    model = choose_embedder(device="cpu", exact=True).tower().model
    vectors = []
    for start in range(0, len(paths), BATCH):
        pixels = [
            Image.open(path).convert("RGB").resize((224, 224), Image.Resampling.BICUBIC)
            for path in paths[start : start + BATCH]
        ]
        with torch.inference_mode():
            vectors.append(model(torch.tensor(np.stack(pixels)).permute(0, 3, 1, 2) / 127.5 - 1))
    return torch.nn.functional.normalize(torch.cat(vectors)).numpy()


def pipeline(paths, device="cpu"):
    """All that a first run does to a photo: hash, header, decode, quality and embedding."""
    extractor = Extractor(choose_embedder(device=device), Cache(enabled=False))
    extractor.extract(paths, set(paths))
    return extractor.embeddings([extractor.digests[path] for path in paths])


def rate(work, paths):
    started = time.perf_counter()
    result = work(paths)
    return len(paths) / (time.perf_counter() - started), result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        paths = phone_photos(Path(scratch), arguments.photos)
        megabytes = statistics.mean(path.stat().st_size for path in paths) / 1e6
        print(f"{torch.backends.cpu.get_cpu_capability()}, files of {megabytes:.1f} MB")
        plain_loop(paths[:1]), pipeline(paths[:2])
        ratios = []
        for _ in range(arguments.rounds):
            (slow, exact), (fast, ours) = rate(plain_loop, paths), rate(pipeline, paths)
            ratios.append(fast / slow)
            print(f"plain loop {slow:.2f}/s, albumtool {fast:.2f}/s: {ratios[-1]:.2f}x")
    cosines = (exact * ours).sum(1)
    print(f"median {statistics.median(ratios):.2f}x")
    print(f"cosine to the plain loop: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    main()
