"""Windows' Python under Wine against this one: the six development albums' labels and picks.

Run `scripts/wine install` first. Each side starts from an empty cache and converts for itself.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path, PureWindowsPath

from huggingface_hub import constants
from workloads import ALBUMTOOL, development_photos

WINE = Path(__file__).parents[1] / "scripts" / "wine"


def results(command, scratch, side, drive):
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": drive + constants.HF_HUB_CACHE}
    env["ALBUMTOOL_CACHE_DIR"] = env["HF_ASSETS_CACHE"] = f"{drive}{scratch}/cache-{side}"

    def call(*arguments):
        done = subprocess.run(
            [*command, *arguments, "--json"], cwd=scratch, env=env, input=b"", capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def names(photos):
        return [PureWindowsPath(photo["path"]).name for photo in photos]

    found = {}
    for album in sorted(os.listdir(scratch / "Fotos")):
        folder, out = f"Fotos/{album}", f"{side}/{album}"
        named = call("classify", folder)
        found[album, "label"] = named["labels"], named["occasion"]
        found[album, "int8 picks"] = names(call("summarize", folder)["summary"])
        exact = call("summarize", folder, "--exact", "--out", out)
        found[album, "exact picks"] = names(exact["summary"])
        found[album, "copies"] = sorted(os.listdir(scratch / out))
    found["all", "find"] = names(call("find", "a cake", "Fotos", "--exact")["matches"])
    call("organize", "Fotos", "--out", f"{side}/Ereignisse", "--exact")
    library = scratch / side / "Ereignisse"
    found["all", "organize"] = sorted(path.relative_to(library) for path in library.rglob("*"))
    found["all", "verify"] = call("verify", "Fotos", "--out", f"{side}/Ereignisse")["count"]
    return found


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for album in sorted({path.parent for path in development_photos()}):
            shutil.copytree(album, scratch / "Fotos" / f"Łódź 東京 {album.name}")
        here = results([ALBUMTOOL], scratch, "linux", "")
        there = results([WINE, "albumtool"], scratch, "wine", "Z:")
    for key, ours in here.items():
        print(*key, "same" if ours == there[key] else f"DIFFERENT: {ours} against {there[key]}")


if __name__ == "__main__":
    main()
