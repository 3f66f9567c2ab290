import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

_LONGEST = {"test_train", "test_ray_cluster", "test_faults", "test_new_events"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="no backbone, browser or Ray")
    parser.addoption("--slow", action="store_true", help="only what --quick leaves out")


def pytest_configure(config):
    # The face models come with the development albums, and no test downloads them from the hub.
    models = Path(os.environ.get("ALBUMTOOL_SHARED", ""), "face-models")
    if models.is_dir():
        os.environ.setdefault("ALBUMTOOL_FACE_WEIGHTS", str(models.resolve()))
    if not os.environ.get("ALBUMTOOL_FACE_WEIGHTS"):
        os.environ["ALBUMTOOL_NO_FACES"] = "1"
    os.environ.pop("ALBUMTOOL_LIBRARY", None)
    if config.getoption("--quick"):
        # A test that needs the backbone and is not marked slow then fails.
        empty = tempfile.TemporaryDirectory()
        config.add_cleanup(empty.cleanup)
        os.environ.update(HF_HUB_CACHE=empty.name, HF_HUB_OFFLINE="1")
        os.environ.pop("ALBUMTOOL_TEST_CACHE", None)
        os.environ.pop("ALBUMTOOL_WEIGHTS", None)


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        return bool(item.get_closest_marker("slow")) or "browser" in item.fixturenames

    # The longest files go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: item.path.stem not in _LONGEST)
    wanted = config.getoption("--slow")
    if wanted or config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item) != wanted])
        items[:] = [item for item in items if is_slow(item) == wanted]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"no test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of development albums and sample files, which is not part of the project."""
    folder = os.environ.get("ALBUMTOOL_SHARED")
    if not folder:
        pytest.skip("set ALBUMTOOL_SHARED to the folder of development albums")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """One cache for the whole run, so that each photo is embedded once and the user's is safe."""
    own = tmp_path_factory.getbasetemp()
    of_all_workers = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = os.environ.get("ALBUMTOOL_TEST_CACHE") or of_all_workers / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALBUMTOOL_CACHE_DIR", str(folder))
        patch.setenv("ALBUMTOOL_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield Path(folder)


@pytest.fixture(scope="session")
def exiftool():
    return shutil.which("exiftool") or pytest.skip("exiftool is not installed")
