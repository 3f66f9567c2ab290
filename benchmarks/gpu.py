"""On a GPU: agreement with the CPU, 32 decoded photos to a label, and files to embeddings."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import torchvision.io
from embedding import pipeline, rate
from workloads import distinct_copies, phone_photos

from albumtool.backbone.embedder import choose_embedder
from albumtool.events.model_file import load_model
from albumtool.events.naming import event_scores
from albumtool.photos.decode import load
from albumtool.system.workers import map_ahead


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--photos", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()
    embedder, model = choose_embedder(device=arguments.device).settled(), load_model()

    def with_pillow(paths):
        return sum(1 for _ in map_ahead(lambda path: load(path, 224), paths))

    def with_nvjpeg(paths):
        for start in range(0, len(paths), 16):
            files = [torchvision.io.read_file(path) for path in paths[start : start + 16]]
            torchvision.io.decode_jpeg(files, device=embedder.device)
        torch.cuda.synchronize()

    with tempfile.TemporaryDirectory() as scratch:
        sources = phone_photos(Path(scratch, "sources"), 32)
        pixels = [embedder.backbone.prepare(load(path, 224)) for path in sources]
        exact = choose_embedder(device="cpu", exact=True).embed(pixels)
        cosines = (np.array([*embedder.embed(pixels)], float) * [*exact]).sum(1)
        print(f"cosine to fp32 on the CPU: mean {cosines.mean():.4f}, least {cosines.min():.4f}")

        times = []
        for _ in range(arguments.rounds):
            started = time.perf_counter()
            event_scores(model, np.array([*embedder.embed(pixels)]))
            times.append(time.perf_counter() - started)
        print(f"32 decoded photos to a label: {1000 * statistics.median(times):.1f} ms")

        paths = distinct_copies(sources, Path(scratch, "album"), arguments.photos)
        decoders = [with_pillow] + [with_nvjpeg] * embedder.device.startswith("cuda")
        fastest = max(rate(decoder, paths)[0] for decoder in decoders)
        ours, _ = rate(lambda paths: pipeline(paths, arguments.device), paths)
        print(f"files to embeddings: {ours:.0f}/s, {ours / fastest:.0%} of the faster decoder")


if __name__ == "__main__":
    main()
