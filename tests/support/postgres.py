"""A throw-away PostgreSQL on loopback. Import `postgres_cluster` and `postgres_url` where a test needs one."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.processes import free_port

PASSWORD = "s3cret-of-the-tests"


def _binaries():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed: apt install postgresql")
    return Path(found[0]).parent


@pytest.fixture(scope="session")
def postgres_cluster():
    """The superuser's URL, without a database."""
    binaries = _binaries()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    # Not under pytest's folder, which another user can't enter.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [binaries / program, "--pgdata", f"{folder}/data", *arguments]
            done = subprocess.run(command, user=user, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        run("initdb", "--username=admin", "--pwfile=password", "--auth=scram-sha-256", "-EUTF8", "--no-locale", "-N")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql://admin:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--mode", "immediate")


@pytest.fixture
def postgres_url(postgres_cluster):
    """An empty database."""
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(f"{postgres_cluster}/postgres", autocommit=True) as admin:
        admin.execute(f"create database {name}")
    return f"{postgres_cluster}/{name}"
