import json
import os
import resource
import shutil
from contextlib import suppress
from random import Random

import pytest

from exectax.errors import InputError
from exectax.home import Home
from exectax.importers.files import MAX_JSON_BYTES
from exectax.importers.finding import find_logs
from tests.support.bodies import places
from tests.support.call_logs import FORMS, PATHS, line, written
from tests.support.importing import (
    FIXTURES,
    eval_members,
    import_logs,
    raw_bytes,
    sample,
    saved,
    stored,
    write_deflated,
    write_zstd,
)

FILES = ["tau_bench.json", "tau2_bench.json", "inspect.json", "otlp.json"]
MEMBERS = eval_members(sample("inspect.json"))


def test_importing_again_changes_nothing_though_files_were_moved_renamed_and_saved_anew(home, tmp_path):
    first = import_logs(home, FIXTURES)
    before = raw_bytes(home)
    shutil.copytree(FIXTURES / "harbor", tmp_path / "moved" / "job")
    for index, name in enumerate(FILES):
        (tmp_path / "moved" / f"{index}.txt").write_text(json.dumps(sample(name), indent=4), encoding="utf-8-sig")
    again = import_logs(home, tmp_path / "moved", FIXTURES)
    assert raw_bytes(home) == before
    assert {each.run_id for each in again} == {each.run_id for each in first}


def test_the_same_log_under_another_arm_is_refused(home):
    import_logs(home, FIXTURES / "inspect.json", arm="one")
    with pytest.raises(InputError, match="belong to the arm one already"):
        import_logs(home, FIXTURES / "otlp.json", FIXTURES / "inspect.json", arm="two")
    assert stored(home, "arm", "arm") == ["one"]


def test_no_credential_is_copied(home):
    assert len(import_logs(home, FIXTURES)) == 5
    everything = b"".join(raw_bytes(home).values())
    assert b"planted-credential" not in everything
    assert b"sk-Fixture" not in everything


def test_a_folder_may_hold_other_files_and_the_home(home, tmp_path):
    import_logs(home, shutil.copy(FIXTURES / "otlp.json", tmp_path) and tmp_path)
    others = [saved(tmp_path / "package.json", {"name": "x"}), write_deflated(tmp_path / "notes.zip", {"a": b"b"})]
    (tmp_path / "loop").symlink_to(tmp_path)
    found = find_logs([tmp_path], home.root)
    assert [source.path.name for source in found.sources] == ["otlp.json"]
    assert sorted(found.skipped) == sorted([*others, home.root])


def oversized(path):
    path.touch()
    os.truncate(path, MAX_JSON_BYTES + 1)


def cut_off_archive(path):
    os.truncate(write_deflated(path, MEMBERS), 500)


BAD = {
    "the file is empty": lambda path: path.touch(),
    "cut off, or not JSON": lambda path: path.write_bytes((FIXTURES / "tau_bench.json").read_bytes()[:900]),
    "line 3: cut off": lambda path: path.write_text('{"resourceSpans": []}\n{"resourceSpans": []}\n{"resou'),
    "not UTF-8": lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n"),
    "nested too deeply": lambda path: path.write_text("[" * 200_000),
    "larger than the limit of 500 MB": oversized,
    "0.reward: Input should be a valid number": lambda path: saved(path, [{"task_id": 1, "traj": [], "reward": "x"}]),
    "holds no episode": lambda path: saved(path, sample("inspect.json") | {"samples": None}),
    "cut-off or damaged archive": cut_off_archive,
    "unpacks to 30 MB": lambda path: write_deflated(path, MEMBERS | {"header.json": b" " * 30_000_000}),
    "unpacks to 4,000 MB": lambda path: write_zstd(path, {"header.json": b"{}"}, declared_size=4 * 10**9),
    "wrong checksum": lambda path: write_zstd(path, {"header.json": b" " * 30_000_000}, declared_size=100),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_named_with_its_cause_and_nothing_is_imported(home, tmp_path, cause):
    BAD[cause](tmp_path / "bad.json")
    for path in (tmp_path / "bad.json", tmp_path):
        with pytest.raises(InputError, match=rf"bad\.json.*{cause}"):
            import_logs(home, FIXTURES / "otlp.json", path)
    assert not home.raw.exists()


def test_a_path_with_no_log_is_refused(home, tmp_path):
    other = saved(tmp_path / "other.json", {"rows": []})
    for path, cause in [(other, "not a log of"), (tmp_path, "holds no log of"), (tmp_path / "gone", "no such file")]:
        with pytest.raises(InputError, match=cause):
            import_logs(home, path)


@pytest.mark.parametrize("name", [*FILES, "harbor/sort__a/result.json", "harbor/sort__a/agent/trajectory.cont-1.json"])
def test_a_wrong_value_anywhere_is_read_or_explained(tmp_path, name):
    rng, read = Random(0), 0
    for index in range(60):
        log = sample(name)
        node, key = rng.choice(list(places(log)))
        node[key] = rng.choice([None, "", "\ud83d", -1, 10**400, float("nan"), True, [], [1], {}, {"type": 1}])
        with suppress(InputError):
            read += len(import_logs(Home(tmp_path / str(index)), saved(tmp_path / "log" / name.split("/")[-1], log)))
    assert 0 < read <= index


@pytest.mark.parametrize("wire_format", PATHS)
def test_a_wrong_value_anywhere_in_a_call_damages_no_more_than_its_line(home, tmp_path, wire_format):
    rng, lines = Random(0), []
    for index in range(400):
        call = line({"order": 7}, [("c", {}, "parcel")], wire_format=wire_format, form=rng.choice(FORMS))
        call = json.loads(json.dumps(call | {"episode": index // 3, "latency_ms": index, "model": None}))
        node, key = rng.choice(list(places(call)))
        node[key] = rng.choice([None, "", "\ud83d", -1, 10**400, float("nan"), True, [], [1], {}, {"type": []}])
        lines.append(call)
    import_logs(home, written(tmp_path / "log.jsonl", lines), skip_damaged=True)
    (skipped,) = stored(home, "run", "skipped_lines")
    assert (len(stored(home, "reply", "call")) + skipped, skipped < 40) == (400, True)


def test_a_folder_may_hold_more_logs_than_files_can_be_open(home, tmp_path):
    episode = sample("tau_bench.json")[0]
    for index in range(40):
        saved(tmp_path / "logs" / f"{index}.json", [episode | {"task_id": index}])
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(map(int, os.listdir("/dev/fd"))) + 20, limits[1]))  # noqa: PTH208
    try:
        assert len(import_logs(home, tmp_path / "logs")) == 40
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
