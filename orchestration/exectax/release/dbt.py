"""How dbt is run for a home, and what it proved there. dbt's own code is never imported: that takes seconds."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from exectax.errors import ExectaxError, StorageError
from exectax.home import TRANSFORMS, Home
from exectax.records import digest
from exectax.release.warehouse import discard_warehouse, insert, loaded_at, open_warehouse, spill_path, warehouse_path

BUILD_ARGUMENTS = ["build", "--exclude-resource-type", "unit_test"]
_PARSES_KEPT = 5


def dbt_executable() -> Path:
    return Path(shutil.which("dbt", path=Path(sys.executable).parent) or shutil.which("dbt") or "dbt")


def dbt_environment(home: Home) -> dict[str, str]:
    """Variables to add to dbt's environment. All that it writes goes into the home: the project may be read-only."""
    return {
        "EXECTAX_WAREHOUSE": str(warehouse_path(home)),
        "EXECTAX_TEMP": str(spill_path(home)),
        "DBT_PROJECT_DIR": str(TRANSFORMS),
        "DBT_PROFILES_DIR": str(TRANSFORMS),
        "DBT_TARGET_PATH": str(target_path(home)),
        "DBT_LOG_PATH": str(target_path(home)),
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    }


def target_path(home: Home) -> Path:
    return home.work.absolute() / "dbt"


def project_hash() -> str:
    sources = [
        (path.relative_to(TRANSFORMS), hashlib.sha256(path.read_bytes()).hexdigest())
        for path in sorted(TRANSFORMS.rglob("[!.]*"))
        if path.suffix in {".sql", ".py", ".yml", ".yaml", ".md", ".csv"}
        and path.relative_to(TRANSFORMS).parts[0] not in {"target", "logs"}
    ]
    return digest(sources, version("dbt-core"), version("dbt-duckdb"))


def manifest_path(home: Home) -> Path:
    """dbt's manifest of the project. A user's homes share one parse, until the project or dbt changes."""
    parsed = _cache(home) / project_hash()
    with FileLock(parsed.parent / "parse.lock"):
        if not (parsed / "manifest.json").exists():
            _parse(home, parsed)
        parsed.touch()
        for old in sorted(parsed.parent.glob("*/"), key=lambda folder: folder.stat().st_mtime)[:-_PARSES_KEPT]:
            shutil.rmtree(old)
    return parsed / "manifest.json"


def _cache(home: Home) -> Path:
    """The user's cache, or the home where there is none to write to, as in many containers."""
    for folder in (user_cache_path("exectax") / "dbt", home.work.absolute() / "dbt-parses"):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    raise StorageError(f"Can't write to {home.work}.")


def _parse(home: Home, parsed: Path) -> None:
    with tempfile.TemporaryDirectory() as target:
        environment = os.environ | dbt_environment(home) | {"DBT_TARGET_PATH": target, "DBT_LOG_PATH": target}
        command = [str(dbt_executable()), "parse", "--quiet", "--no-use-colors"]
        parse = subprocess.run(command, env=environment, capture_output=True, text=True)
        if parse.returncode:
            raise ExectaxError(f"dbt can't parse {TRANSFORMS}:\n{parse.stdout}{parse.stderr}")
        parsed.mkdir(exist_ok=True)
        # This home's build can start from the parse. No other's can: dbt ties it to the warehouse's path.
        target_path(home).mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(target, "partial_parse.msgpack"), target_path(home))
        Path(shutil.copy(Path(target, "manifest.json"), parsed / "manifest.partial")).rename(parsed / "manifest.json")


def record_build(home: Home, run_results_path: Path) -> None:
    """Notes how each model and test fared, passed or not. Builds of parts add up; the next load voids them all."""
    if not run_results_path.exists():
        return
    build = json.loads(run_results_path.read_bytes())
    # A load reads few of the warehouse's blocks, so dbt may be the first to meet a damaged one.
    if any("Corrupt database file" in str(result["message"]) for result in build["results"]):
        discard_warehouse(home)
        raise StorageError(f"{warehouse_path(home)} was corrupt and has been removed. Run `exectax publish` again.")
    project = project_hash()
    rows = [
        {
            "node": result["unique_id"],
            "project": project,
            "status": result["status"],
            "message": result["message"],
            "query": result["compiled_code"] if result["status"] == "fail" else None,
        }
        for result in build["results"]
    ]
    with open_warehouse(home) as connection:
        # A dbt that dies early leaves an earlier build's results in place.
        loaded = loaded_at(connection)
        if not loaded or datetime.fromisoformat(build["metadata"]["generated_at"]) < loaded:
            return
        connection.execute("create temp table latest as from state.build limit 0; begin")
        insert(connection, "latest", rows)
        connection.execute("""
            delete from state.build where node in (select node from latest);
            insert into state.build from latest;
            commit
        """)
