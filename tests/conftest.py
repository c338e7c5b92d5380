import gc
import signal

import pytest

from tests.support import shared_release


def pytest_configure():
    # A shell ignores Ctrl-C for what it starts with `&`, and the commands that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A worker imports a gigabyte of libraries, which the default setting would scan again and again.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """One module builds the shared release first, and the rest of its readers go last, so that no worker waits."""
    readers = list(dict.fromkeys(item.path for item in items if "published" in item.fixturenames))
    items.sort(key=lambda item: 1 if item.path not in readers else 0 if item.path == readers[0] else 2)


@pytest.fixture(scope="session")
def scenario_releases(request, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    is_parallel = hasattr(request.config, "workerinput")
    modules = {item.module for item in request.session.items}
    releases = shared_release.Releases((folder.parent if is_parallel else folder) / "shared", modules)
    yield releases
    if error := releases.unexplained_error():
        pytest.fail(f"Each scenario publishes alone, but together they don't:\n{error}", pytrace=False)


@pytest.fixture(scope="module")
def published(request, scenario_releases):
    """A release of the runs that the module's `scenario(home)` wrote. Modules share it: a build costs half a minute."""
    return scenario_releases.of(request.module.__name__)
