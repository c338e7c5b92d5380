from collections import Counter

import pytest

from exectax.specs.loading import load_benchmark

KEY = "sk-Test0123456789abcdefghij"
ODD_KEY = "c0ffee4711c0ffee4711"


@pytest.fixture
def benchmark(write):
    tasks = [f"{{id: t{n}, goal: Go, expect: {{answer: x}}, family: f{n // 4}, tags: g{n % 2}}}" for n in range(12)]
    write("s.yaml", f"name: s\ntasks: [{', '.join(tasks)}]")

    def benchmark(top="", arm="", suites="./s.yaml", model="openai/x"):
        return write("b.yaml", f"name: b\nsuites: [{suites}]\narms:\n- name: a\n  model: {model}\n  {arm}\n{top}")

    return benchmark


def test_all_mistakes_are_listed_with_file_line_field_and_advice(write, refusal):
    write("s.yaml", "name: s\nmax_step: 3\ntasks: [{id: t, goal: Go, expect: {answer: x}}]")
    text = """
        name: b
        suites: [./s.yaml, quickstrt]
        trails: 2
        arms:
          - name: a
            model: openai/x
            output: json-schema
          - name: a
            model: openai/x
            price: {input: $1, output: 2}
    """
    assert refusal(load_benchmark, write("b.yaml", text)).splitlines() == [
        "b.yaml:7: arms[0].output: not a known value. Did you mean 'json_schema'?",
        "b.yaml:10: arms[1].price.input: expected a plain number, such as 0.5, with no unit and no comma.",
        "b.yaml:3: trails: unknown field. Did you mean 'trials'?",
        "b.yaml:8: arms[1].name: another arm is called 'a' (b.yaml:5: arms[0].name). Rename one.",
        "s.yaml:2: max_step: unknown field. Did you mean 'max_steps'?",
        "b.yaml:2: suites[1]: quickstrt is no file, and no bundled suite has that name. Did you mean 'quickstart'?",
    ]


def test_a_misspelt_preset_gets_a_suggestion(refusal):
    assert "Did you mean 'study'?" in refusal(load_benchmark, "studdy")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"top": "schedule: every monday"}, "schedule: expected a cron expression"),
        ({"top": "schedule: 0 0 30 2 *"}, "schedule: expected a cron expression"),
        ({"top": "timezone: Europe"}, "timezone: expected an IANA time zone"),
        ({"top": "conditions: [clean, flakey]"}, "Did you mean 'flaky'?"),
        ({"top": "conditions: [clean, clean]"}, "lists a value twice"),
        ({"top": "pick_by: total_cost_per_success_usd"}, "pick_by: the total cost is unknown without `rates`"),
        ({"top": "pick_by: cost_per_success"}, "Did you mean 'cost_per_success_usd'?"),
        ({"top": "pick_by: success_rate\nconditions: [flaky]"}, "pick_by: the pick is made under the clean condition"),
        ({"top": "budget_usd: nan"}, "budget_usd"),
        ({"top": "trials: 100000"}, "1,200,000 episodes are past the limit"),
        ({"arm": "command: [agent]\n  verify: true"}, "so verify would do nothing"),
        ({"arm": "command: [./agent]"}, "agent doesn't exist"),
        ({"arm": "api_base: llm.example.com"}, "starts with http://"),
        ({"model": "local/./gone.gguf"}, "gone.gguf doesn't exist"),
        ({"suites": "./s.yaml, s.yaml"}, "another suite is called 's'"),
        ({"suites": "{suite: ./s.yaml, tags: [g11]}"}, "has the tag 'g11'. Did you mean 'g1'?"),
        ({"suites": "{suite: ./s.yaml, skip_tags: [g11]}"}, "has the tag 'g11'. Did you mean 'g1'?"),
        ({"suites": "{suite: ./s.yaml, skip_tags: [g0, g1]}"}, "skip_tags leaves no task"),
    ],
)
def test_mistakes_in_a_benchmark_file_are_explained(benchmark, refusal, written, message):
    assert message in refusal(load_benchmark, benchmark(**written))


@pytest.mark.parametrize(
    "arm",
    [
        f"api_key_env: {KEY}",
        f"api_key_env: {ODD_KEY.upper()}",
        f"api_key: {ODD_KEY}",
        f"{KEY}: x",
        f"params: {{api_key: {ODD_KEY}}}",
        f"params: {{extra_headers: {{Authorization: {ODD_KEY}}}}}",
        f"params: {{user: {KEY}}}",
        f"api_base: https://me:{ODD_KEY}@llm.example.com/v1",
        f"api_base: https://me:{ODD_KEY}/v1",
        f"api_base: https://llm.example.com/v1?key={ODD_KEY}",
        f"command: [agent, --key={KEY}]",
        f'api_key: "{ODD_KEY}',
    ],
)
def test_a_pasted_key_is_refused_and_never_echoed(benchmark, refusal, arm):
    message = refusal(load_benchmark, benchmark(arm=arm)).lower()
    assert message.startswith("b.yaml:")
    assert KEY.lower() not in message
    assert ODD_KEY not in message


def test_ordinary_settings_are_not_taken_for_keys(benchmark):
    arm = "params: {max_completion_tokens: 9, prompt_cache_key: a}\n  api_key_env: KEY_2\n  api_base:"
    spec = load_benchmark(benchmark("schedule: 0 6 * * 1\ntimezone: Asia/Tokyo", arm)).spec
    assert spec.arms[0].params == {"max_completion_tokens": 9, "prompt_cache_key": "a"}
    assert (spec.arms[0].api_base, spec.schedule) == (None, "0 6 * * 1")


def test_paths_are_relative_to_the_file(benchmark, write):
    weights, program, script = write("w.gguf", ""), write("bin/run", ""), write("agent.py", "")
    [arm] = load_benchmark(benchmark(arm="command: [bin/run, ./agent.py, a/b]", model="local/./w.gguf")).spec.arms
    assert (arm.model, arm.command) == (f"local/{weights}", [str(program), str(script), "a/b"])


def test_judged_tasks_need_a_judge(benchmark, write, refusal):
    write("j.yaml", "name: j\ntasks: [{id: t, goal: Go, expect: {judge: A polite reply}}]")
    assert "only a model can grade" in refusal(load_benchmark, benchmark(suites="./j.yaml"))
    assert load_benchmark(benchmark("judge: {model: openai/y}", suites="./j.yaml")).spec.judge.model == "openai/y"


def test_a_sample_is_drawn_from_the_tasks_that_are_not_skipped(benchmark):
    (suite,) = load_benchmark(benchmark(suites="{suite: ./s.yaml, skip_tags: g0, sample: 5}")).suites
    assert [task.tags for task in suite.tasks] == [["g1"]] * 5


def test_a_sample_is_seeded_and_spread_over_families(benchmark):
    def drawn(seed):
        choice = "{suite: ./s.yaml, tags: [g1], sample: 3, max_steps: 2, time_limit_s: 5}"
        return load_benchmark(benchmark(f"seed: {seed}", suites=choice)).suites[0]

    suite = drawn(0)
    assert Counter(task.family for task in suite.tasks) == {"f0": 1, "f1": 1, "f2": 1}
    assert all(task.tags == ["g1"] for task in suite.tasks)
    assert (suite.max_steps, suite.time_limit_s) == (2, 5)
    assert drawn(0) == suite
    assert any(drawn(seed) != suite for seed in range(1, 4))
