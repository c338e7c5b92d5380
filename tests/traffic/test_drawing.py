import gzip
import json
import tracemalloc
from collections import Counter

import pytest

from exectax.errors import InputError
from exectax.specs.loading import load_benchmark
from tests.support.traffic import drawn, logged, write_replay


def suite_of(folder, lines, **options):
    return drawn(write_replay(folder, None, lines, **options)).suites[0]


def holding(block):
    return {"messages": [{"role": "user", "content": [block]}]}


def test_a_sample_spreads_over_conversations_and_a_larger_one_holds_it(tmp_path):
    lines = [logged(n, episode="long") for n in range(50)] + [logged(n, episode=f"short {n % 5}") for n in range(10)]

    small, large = (suite_of(tmp_path, lines, choice={"sample": size}) for size in (6, 12))

    assert set(Counter(task.family for task in small.tasks).values()) == {1}
    assert set(Counter(task.family for task in large.tasks).values()) == {2}
    assert [task.id for task in large.tasks[:6]] == [task.id for task in small.tasks]
    assert [(each.obstacle.cause, each.calls) for each in small.left_out] == [("not_drawn", 54)]


def test_tags_choose_the_calls_of_a_logged_model(tmp_path):
    lines = [logged(1, model="big"), logged(2, model="small")]

    assert [task.id for task in suite_of(tmp_path, lines, choice={"tags": ["small"]}).tasks] == ["log.jsonl:2"]
    with pytest.raises(InputError, match=r"none was logged on 'smal'. Did you mean 'small'"):
        suite_of(tmp_path, lines, choice={"tags": ["smal"]})


@pytest.mark.parametrize(
    ("api", "more", "cause"),
    [
        ("responses", {"previous_response_id": "resp_1"}, "stored_state"),
        ("responses", {"input": [{"type": "item_reference", "id": "msg_1"}]}, "stored_state"),
        ("chat", holding({"type": "file", "file": {"file_id": "file-1"}}), "stored_state"),
        ("messages", holding({"type": "document", "source": {"type": "file", "file_id": "f"}}), "stored_state"),
        ("generateContent", {"cachedContent": "cachedContents/1"}, "stored_state"),
        ("responses", {"tools": [{"type": "mcp", "server_label": "crm", "authorization": "x"}]}, "provider_tool"),
        ("messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "provider_tool"),
        ("generateContent", {"tools": [{"google_search": {}}]}, "provider_tool"),
        ("chat", {"web_search_options": {}}, "provider_tool"),
        ("messages", {"messages": [{"role": "tool", "content": "Sent."}]}, "no_request"),
        ("chat", {"n": 2}, "unsupported"),
        ("chat", {"messages": []}, "no_request"),
        ("chat", {"temperature": float("nan")}, "no_request"),
        ("chat", holding({"type": "text", "text": "redacted-by-litellm"}), "no_request"),
    ],
)
def test_a_request_that_cannot_be_replayed_is_counted_under_its_cause(tmp_path, api, more, cause):
    suite = suite_of(tmp_path, [logged(1), logged(2, api=api, more=more)])

    assert [task.id for task in suite.tasks] == ["log.jsonl:1"]
    assert [(each.obstacle.cause, each.calls, each.example) for each in suite.left_out] == [(cause, 1, "log.jsonl:2")]


def test_a_logged_fault_is_replayed_but_a_request_that_was_rejected_is_not(tmp_path):
    lines = [logged(1, status=status, response={"error": {"message": "No."}}) for status in (503, 400)]

    suite = suite_of(tmp_path, [*lines, logged(3, response=None)])

    assert {task.id: task.logged.outcome for task in suite.tasks} == {
        "log.jsonl:1": "server_error",
        "log.jsonl:3": None,
    }
    assert [each.obstacle.cause for each in suite.left_out] == ["rejected"]


def test_a_log_with_nothing_to_replay_is_refused_with_the_reasons(tmp_path):
    with pytest.raises(InputError, match=r"no call in this log can be replayed\.\n1 call: n must be 1"):
        suite_of(tmp_path, [logged(1, more={"n": 2})])


def test_a_folder_gives_the_calls_of_all_its_logs(tmp_path):
    (day := tmp_path / "logs" / "monday").mkdir(parents=True)
    (day / "calls.jsonl.gz").write_bytes(gzip.compress(json.dumps(logged(1)).encode()))
    (day.parent / "calls.jsonl").write_text(json.dumps(logged(2)))
    (day / "notes.txt").write_text("Not a log.")

    suite = suite_of(tmp_path, [], suite={"traffic": "./logs"})

    assert {task.id for task in suite.tasks} == {"calls.jsonl:1", "monday/calls.jsonl.gz:1"}


def test_the_drawn_requests_are_not_held_in_memory(tmp_path):
    lines = [logged(number, more={"user": f"{number:06}" * 20_000}) for number in range(200)]
    path = write_replay(tmp_path, None, lines)
    drawn(write_replay(tmp_path / "warm", None, lines[:1]))

    tracemalloc.start()
    suite = drawn(path).suites[0]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak_bytes < (tmp_path / "log.jsonl").stat().st_size / 4
    assert all(task.read_request() == lines[int(task.id.partition(":")[2]) - 1]["request"] for task in suite.tasks)


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ({"conditions": ["flaky"]}, r"benchmark.yaml:8: conditions"),
        ({"judge": {"model": "openai/j"}}, r"benchmark.yaml:8: judge"),
        ({"stop_early": True}, r"benchmark.yaml:\d+: stop_early"),
        ({"needs": {"min_success_rate": 0.5}}, r"benchmark.yaml:9: needs.min_success_rate"),
        ({"arms": [{"verify": True}]}, r"benchmark.yaml:8: arms\[0\].verify"),
        ({"arms": [{"team": 2}]}, r"benchmark.yaml:8: arms\[0\].team"),
        ({"arms": [{"parser": "lenient"}]}, r"benchmark.yaml:8: arms\[0\].parser"),
        ({"arms": [{"command": ["agent"]}]}, r"benchmark.yaml:8: arms\[0\].command"),
        ({"choice": {"max_steps": 3}}, r"benchmark.yaml:4: suites\[0\].max_steps"),
        ({"choice": {"skip_tags": ["big"]}}, r"benchmark.yaml:4: suites\[0\].skip_tags"),
        ({"suite": {"instructions": "Be kind."}}, r"suite.yaml:3: instructions"),
    ],
)
def test_a_setting_that_a_replay_would_ignore_is_refused_at_its_line(tmp_path, options, place):
    with pytest.raises(InputError, match=f"{place}: has no use with `traffic`"):
        load_benchmark(write_replay(tmp_path, None, [logged(1)], **options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"suite": {"tasks": "./tasks.csv"}}, "suite.yaml:2: traffic: takes the place of tasks"),
        ({"suite": {"traffic": "./gone.jsonl"}}, "suite.yaml:2: traffic: .*gone.jsonl doesn't exist"),
        ({"suites": ["./suite.yaml", "tools"]}, "benchmark.yaml:2: suites: prod replays traffic"),
        ({"suites": ["tools"], "arms": [{"translate": True}]}, "translate would do nothing without command or traffic"),
    ],
)
def test_traffic_and_tasks_are_not_mixed(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        load_benchmark(write_replay(tmp_path, None, [logged(1)], **options))
