import shutil

import pytest
from support.command import make_album, own_cache, run, run_json, start
from support.stored import ENOUGH_TO_INTERRUPT, stored, wait_for_an_embedding

pytestmark = pytest.mark.slow


def test_a_killed_index_carries_on_and_then_nothing_needs_the_model(tmp_path):
    count = ENOUGH_TO_INTERRUPT
    library = make_album(tmp_path / "roll", count)
    (library / "broken.jpg").write_bytes(b"not a photo")
    env = own_cache(tmp_path / "cache")
    with start("index", library, env=env) as process:
        wait_for_an_embedding(process, env)
        process.kill()
    kept = len(stored(env, "embedding"))
    assert 0 < kept < count

    result = run_json("index", library, env=env)
    assert (result["count"], result["embedded"]) == (count, count - kept)
    assert [each["path"] for each in result["skipped"]] == [str(library / "broken.jpg")]

    shutil.move(library / "p01.jpg", library / "renamed.jpg")
    assert run("index", library, env=env).out == f"{library}\t{count}\t0\n"
    imports = run("organize", library, env=env | {"PYTHONPROFILEIMPORTTIME": 1}).err
    assert " numpy\n" in imports
    assert not any(f" {heavy}\n" in imports for heavy in ("onnxruntime", "torch", "ray"))


def test_index_fails_when_there_is_nowhere_to_keep_its_work(tmp_path):
    library = make_album(tmp_path / "roll", 1)
    assert "--no-cache" in run("index", library, "--no-cache", status=2).err
    env = own_cache(tmp_path / "cache")
    (tmp_path / "cache" / "features.sqlite").mkdir()
    assert "cannot store embeddings" in run("index", library, env=env, status=1).err
