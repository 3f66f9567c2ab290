"""A real two-node Ray cluster that talks to nothing but 127.0.0.1."""

import secrets
import tempfile
from pathlib import Path

import pytest

POISON = "poison"
# Stands in for a decoder that crashes: a process dies as it opens such a file for its pixels.
_SITE = f"""
import os, sys, traceback

def hook(event, arguments):
    if event == "open" and str(arguments[0]).endswith("{POISON}.jpg"):
        stack = traceback.walk_stack(sys._getframe())
        if any(frame.f_locals.get("decode") is True for frame, _ in stack):
            os._exit(139)

sys.addaudithook(hook)
"""


@pytest.fixture(scope="module")
def cluster():
    """Drivers inherit the environment."""
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as short_path,
    ):
        settings = {
            "RAY_USAGE_STATS_ENABLED": "0",
            # Despite its name, on any system: Ray stays on loopback, and does not look for this
            # machine's address by opening a socket to a public one. It is read on import.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),  # or Ray would write one into ~/.ray
            "RAY_TMPDIR": short_path,
            "PYTHONPATH": short_path,
        }
        Path(short_path, "sitecustomize.py").write_text(_SITE)
        for name, value in settings.items():
            patch.setenv(name, str(value))
        patch.delenv("RAY_ADDRESS", raising=False)
        pytest.importorskip("ray")
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER
        # The dashboard's process asks cloud metadata addresses where it is, even when both the
        # dashboard and the usage statistics are off. So does a node that finds a TPU.
        patch.setattr(node.Node, "start_api_server", lambda *_, **__: None)
        each = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "resources": {"TPU": 0}}
        started = Cluster()
        try:
            started.add_node(**each, include_dashboard=False, no_monitor=True)
            started.add_node(**each)
            assert started.address.startswith("127.0.0.1:")
            yield started
        finally:
            started.shutdown()


def embedding_workers(cluster):
    """The processes that hold a model, among the children of this cluster's own nodes."""
    import psutil  # comes with Ray

    nodes = [node.all_processes["raylet"][0].process.pid for node in cluster.list_all_nodes()]
    workers = []
    for child in (child for pid in nodes for child in psutil.Process(pid).children(True)):
        try:
            if "_Worker" in " ".join(child.cmdline()):
                workers.append(child)
        except psutil.NoSuchProcess:
            continue
    return workers
