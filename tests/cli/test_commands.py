"""What the commands do before any episode runs."""

import os
from importlib.metadata import version

import pytest

from exectax.cli.options import open_benchmark
from tests.support.cli import exectax
from tests.support.project import write_benchmark

KEYED = {"name": "keyed", "model": "openai/m", "api_key_env": "WEEKLY_KEY", "price": {"input": 2, "output": 10}}


def test_help_imports_no_heavy_library():
    result = exectax("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported and "publish" in result.stdout
    assert not imported & {"dagster", "litellm", "playwright", "duckdb", "pandas", "great_expectations"}


def test_the_version_option_prints_the_version():
    assert exectax("--version").stdout == f"exectax {version('exectax')}\n"


def test_init_names_the_next_commands(tmp_path):
    result = exectax("init", "my bench", cwd=tmp_path)
    assert "exectax check 'my bench/benchmark.yaml'" in result.stdout
    assert (tmp_path / "my bench/benchmark.yaml").exists()


@pytest.mark.slow
def test_check_estimates_and_leaves_a_total_unknown_when_a_part_is(tmp_path):
    unpriced = {"name": "unpriced", "model": "openai/m", "api_base": "http://127.0.0.1:9/v1"}
    benchmark = write_benchmark(tmp_path, [KEYED, unpriced])
    result = exectax("check", benchmark, env={"WEEKLY_KEY": "k"})
    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["keyed", "4", "44", "240", "$0.308", "$1.68"] in rows
    assert ["all", "arms", "8", "88", "480", "unknown", "unknown"] in rows


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "run"])
def test_a_missing_key_is_named_before_anything_is_written(tmp_path, command):
    result = exectax(command, write_benchmark(tmp_path, [KEYED]), "--home", tmp_path / "home")
    assert result.returncode == 2
    assert "WEEKLY_KEY" in result.stderr and "Traceback" not in result.stderr
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("command", [["publish"], ["query", "select 1"]])
def test_an_empty_home_is_bad_input(tmp_path, command):
    result = exectax(*command, "--home", tmp_path)
    assert result.returncode == 2 and str(tmp_path) in result.stderr
    assert not any(tmp_path.iterdir())


def test_a_key_comes_from_the_environment_then_the_working_folder_then_the_benchmarks_folder(tmp_path, monkeypatch):
    write_benchmark(tmp_path / "bench", [KEYED])
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfSECOND=working\r\nFIRST=working\r\n")
    (tmp_path / "bench/.env").write_text("FIRST=beside\nSECOND=beside\nexport THIRD='beside'\n")
    monkeypatch.setattr(os, "environ", {"FIRST": "real"})
    monkeypatch.chdir(tmp_path)
    open_benchmark("bench")
    assert [os.environ[name] for name in ("FIRST", "SECOND", "THIRD")] == ["real", "working", "beside"]
