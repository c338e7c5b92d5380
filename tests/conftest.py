import pytest

from tests.support import shared_release


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """One module builds the shared release first, and the rest of its readers go last, so that no worker waits."""
    readers = list(dict.fromkeys(item.path for item in items if "published" in item.fixturenames))
    items.sort(key=lambda item: 1 if item.path not in readers else 0 if item.path == readers[0] else 2)


@pytest.fixture(scope="session")
def published(request, tmp_path_factory):
    """One release of the runs that every collected module's `scenario(home)` wrote: a build costs half a minute."""
    modules = {item.module for item in request.session.items}
    folder = tmp_path_factory.getbasetemp()
    is_parallel = hasattr(request.config, "workerinput")
    return shared_release.build_once((folder.parent if is_parallel else folder) / "shared", modules)
