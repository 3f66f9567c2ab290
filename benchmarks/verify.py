"""`albumtool verify` against hashing both trees with SHA-256, in one process and on every core.

The files are in the page cache, so this measures albumtool's own cost and not the disk's.
"""

import hashlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LIBRARIES = {"600 files of 4 MB": (600, 4_000_000), "20,000 files of 100 kB": (20_000, 100_000)}
ROUNDS = 5


def hash_trees(threads: int, *trees: str) -> None:
    def digest(path: str) -> str:
        with open(path, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    paths = [os.path.join(d, name) for t in trees for d, _, names in os.walk(t) for name in names]
    shares = [paths[start::threads] for start in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda share: [*map(digest, share)], shares))


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([*map(str, command)], check=True)
    return time.perf_counter() - start


def main() -> None:
    albumtool = shutil.which("albumtool", path=sysconfig.get_path("scripts"))
    for title, (count, size) in LIBRARIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            library, out = Path(scratch, "library"), Path(scratch, "out")
            rng = random.Random(0)
            for number in range(count):
                path = library / f"{number // 200}" / f"{number}.jpg"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(rng.randbytes(size + rng.randrange(size // 10)))
            shutil.copytree(library, out)
            os.sync()
            ratios: dict[int, list[float]] = {1: [], os.cpu_count() or 1: []}
            for _ in range(ROUNDS):
                ours = seconds(albumtool, "verify", library, "--out", out, "--quiet")
                for threads, found in ratios.items():
                    found.append(seconds(sys.executable, __file__, threads, library, out) / ours)
            for threads, found in ratios.items():
                print(
                    f"{title}: {statistics.median(found):.0%} of the speed of {threads} hashing "
                    f"thread(s) ({min(found):.0%} to {max(found):.0%}); verify took {ours:.1f} s"
                )


if __name__ == "__main__":
    if sys.argv[1:]:
        hash_trees(int(sys.argv[1]), *sys.argv[2:])
    else:
        main()
