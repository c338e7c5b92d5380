import pytest

from exectax.defs.instance import open_instance
from exectax.defs.serving import serving
from exectax.errors import InputError
from exectax.home import Home


def test_the_settings_hold_under_a_path_with_brackets_or_it_is_refused(tmp_path):
    home = Home(tmp_path / "data [2026]")

    with open_instance(home) as instance:
        assert not instance.telemetry_enabled
        assert type(instance.compute_log_manager).__name__ == "NoOpComputeLogManager"
    with pytest.raises(InputError, match="brackets"), serving(None, home, 0):
        pass


def test_settings_that_are_not_yaml_are_named(tmp_path):
    (tmp_path / "dagster").mkdir()
    (tmp_path / "dagster" / "dagster.yaml").write_text("storage: [")

    with pytest.raises(InputError, match=r"dagster\.yaml"):
        open_instance(Home(tmp_path))
