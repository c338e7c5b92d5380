from textwrap import dedent

import pytest

from exectax.errors import InputError


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(dedent(text).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def refusal(tmp_path):
    def refusal(load, path):
        with pytest.raises(InputError) as caught:
            load(path)
        return str(caught.value).replace(f"{tmp_path}/", "")

    return refusal
