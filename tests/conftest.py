import pytest

from tests.support import shared_release


@pytest.fixture(scope="session")
def published(request, tmp_path_factory):
    """One release of the runs that every collected module's `scenario(home)` wrote: a build costs half a minute."""
    modules = {item.module for item in request.session.items}
    folder = tmp_path_factory.getbasetemp()
    is_parallel = hasattr(request.config, "workerinput")
    return shared_release.build_once((folder.parent if is_parallel else folder) / "shared", modules)
