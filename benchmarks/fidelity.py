"""The default path against --exact on the six development albums: cosines and labels."""

import argparse

import numpy as np
from workloads import development_photos

import albumtool
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.progress import SILENT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="for the default path; fp32 is on the CPU")
    paths = albumtool.Options(device=parser.parse_args().device)
    paths = paths, albumtool.Options(device="cpu", exact=True)
    cosines = []
    for folder in sorted({path.parent for path in development_photos()}):
        embeddings, labels = [], []
        for options in paths:
            with AlbumLoader(options, SILENT) as loader:
                embeddings.append(loader.load(find_files(folder)).embeddings.astype(np.float32))
            labels.append(albumtool.classify(folder, options=options).labels)
        cosines.extend((embeddings[0] * embeddings[1]).sum(1))
        print(folder.parent.name, "same" if labels[0] == labels[1] else "DIFFERENT", *labels)
    print(f"{len(cosines)} photos: mean cosine {np.mean(cosines):.4f}, least {min(cosines):.4f}")


if __name__ == "__main__":
    main()
