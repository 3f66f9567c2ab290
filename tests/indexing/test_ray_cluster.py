import json
import shutil
import socket
import time

import pytest
from support.cluster import POISON, cluster, embedding_workers  # noqa: F401
from support.command import make_album, own_cache, run, run_json, start
from support.pictures import save_photo
from support.stored import stored, wait_for_an_embedding

from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.backbone.embedder import choose_embedder
from albumtool.errors import AlbumtoolError
from albumtool.indexing.ray_cluster import plan

pytestmark = pytest.mark.slow

PHOTOS = 24


def test_a_cluster_gives_what_a_local_run_does_though_its_workers_are_killed(
    cluster,  # noqa: F811
    tmp_path,
    session_cache,
):
    library = make_album(tmp_path / "roll", PHOTOS)
    whole = (library / "p01.jpg").read_bytes()
    (library / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (library / "copy.jpg").write_bytes(whole)
    local = own_cache(tmp_path / "local")
    run("index", library, "--device", "cpu", env=local)

    env = own_cache(tmp_path / "cache")
    on_cluster = "index", library, "--ray", cluster.address, "--device", "cpu"
    with start(*on_cluster, "--json", "--quiet", env=env) as process:
        wait_for_an_embedding(process, env)
        workers = embedding_workers(cluster)
        for worker in workers:
            worker.kill()
        done_by_then = len(stored(env, "embedding"))
        out, err = process.communicate(timeout=300)
    assert process.returncode == 0, err
    assert workers
    assert done_by_then <= PHOTOS * 2 / 3
    result = json.loads(out)
    assert (result["count"], result["embedded"], result["needs_exact"]) == (PHOTOS, PHOTOS, False)
    assert [each["path"] for each in result["skipped"]] == [str(library / "cut.jpg")]
    assert len(stored(local, "embedding")) == PHOTOS
    assert stored(env, "embedding") == stored(local, "embedding")
    assert stored(env, "quality") == stored(local, "quality")


def test_a_photo_that_crashes_its_worker_is_named_and_the_rest_go_on(cluster, tmp_path):  # noqa: F811
    library = make_album(tmp_path / "roll", 8, first_seed=200)
    poison = save_photo(library / f"p04-{POISON}.jpg", seed=300)
    arguments = "index", library, "--ray", cluster.address, "--device", "cpu"
    result = run_json(*arguments, env=own_cache(tmp_path / "cache"))
    assert (result["count"], result["embedded"]) == (8, 8)
    [skipped] = result["skipped"]
    assert skipped["path"] == str(poison)
    assert "crashed" in skipped["reason"]


def test_only_new_content_is_embedded_and_ray_keeps_quiet(cluster, tmp_path):  # noqa: F811
    library = make_album(tmp_path / "roll", 3, first_seed=100)
    env = own_cache(tmp_path / "cache")
    run("index", library, "--device", "cpu", env=env)
    shutil.move(library / "p02.jpg", library / "renamed.jpg")
    save_photo(library / "new.jpg", seed=1000)
    arguments = "index", "roll", "--ray", cluster.address, "--device", "cpu", "--quiet"
    done = run(*arguments, cwd=tmp_path, env=env)
    assert done.out == "roll\t4\t1\n"
    # Ray announces that its log level was set, and nothing turns that line off.
    assert [line for line in done.err.splitlines() if "Set ray log level" not in line] == []


def test_an_unreachable_cluster_is_a_clear_error_within_a_minute(tmp_path):
    library = make_album(tmp_path / "roll", 1)
    with socket.socket() as reserved:  # bound, so that it stays ours, but not listening
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        started = time.monotonic()
        done = run("index", library, "--ray", address, status=1)
    assert f"cannot reach a Ray cluster at {address}" in done.err
    assert time.monotonic() - started < 60


@pytest.mark.parametrize("address", ["", "local", "127.0.0.1:port", "ray://127.0.0.1:1"])
def test_what_is_no_address_is_wrong_usage(tmp_path, address):
    assert "HOST:PORT" in run("index", tmp_path, "--ray", address, status=2).err


def test_there_is_a_worker_for_each_gpu_or_else_for_every_few_cores():
    nodes = [{}, {"CPU": 16.0, "GPU": 2.0}, {"CPU": 10.0}]
    gpus, cpus = plan(nodes, "auto"), plan(nodes, "cpu")
    assert (gpus.gpu, gpus.workers, gpus.cores_each) == (True, 2, 8)
    assert (cpus.gpu, cpus.workers, cpus.cores_each) == (False, 6, 4)
    with pytest.raises(AlbumtoolError, match="no GPU"):
        plan(nodes[2:], "cuda")
    with pytest.raises(AlbumtoolError, match="no node"):
        plan(nodes[:1], "auto")


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("gpus", [0, 1])
def test_a_machine_without_a_gpu_can_use_what_any_worker_embeds(gpus, exact):
    embedder = plan([{"CPU": 4, "GPU": gpus}], "auto").embedder(SIGLIP_NAME, exact, None)
    assert embedder.kind in choose_embedder(device="cpu", exact=exact).usable_kinds
    assert embedder.device == ("cuda:0" if gpus else "cpu")
    assert (embedder.precision == "fp32") == exact
