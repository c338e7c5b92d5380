"""WebVoyager's format, run against a local site under a model judge."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.bench import call_number, run, write_benchmark
from tests.support.provider import ScriptedProvider, call


@pytest.fixture
def site(tmp_path):
    (tmp_path / "index.html").write_text('<a href="kettle.html">Kettle</a>')
    (tmp_path / "kettle.html").write_text("<p>Price: $40</p>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def script(request):
    last = request.messages[-1]["content"]
    if request.model == "judge":
        case, _ = json.JSONDecoder().raw_decode(last.removeprefix("Task: "))
        is_right = all(case["answer"] in text for text in (case["right_outcome"], case["last_observations"][-1]))
        return call("grade", reason="Compared.", is_success=is_right)
    if request.model == "reader" and call_number(request) == 1:
        return call("click", ref="e1")
    return call("finish", answer=last.partition("Price: ")[2] or "$25")


def test_the_judge_passes_the_agent_that_looked_and_fails_the_one_that_guessed(tmp_path, site):
    task = {"web_name": "Shop", "id": "Shop--0", "ques": "What does the kettle cost?", "web": site}
    answers = {"Shop": {"notice": "", "answers": [{"id": 0, "type": "golden", "ans": "$40"}]}}
    (tmp_path / "data.jsonl").write_text(json.dumps(task))
    (tmp_path / "answers.json").write_text(json.dumps(answers))
    (tmp_path / "voyager.yaml").write_text("name: voyager\ntasks: ./data.jsonl\nreference_answers: ./answers.json")

    with ScriptedProvider(script) as provider:
        arms, judge = [{"name": "reader"}, {"name": "guesser"}], {"model": "openai/judge", "api_base": provider.url}
        ran = run(write_benchmark(tmp_path, provider, arms, suites=["./voyager.yaml"], judge=judge))

    grades = {(result.answer, result.grader, result.is_success) for result in ran.lines("result")}
    assert grades == {("$40", "judge", True), ("$25", "judge", False)}
