"""Arms with `vision: true`."""

import json
from base64 import b64encode

import pytest

from exectax.actions import FINISH
from exectax.agent.turn import Entry, Screenshot, Turn
from exectax.errors import StorageError
from exectax.llm.client import Client
from exectax.llm.cures import request_problems
from exectax.llm.images import SAMPLE_PNG
from exectax.llm.protocol import ReplyProtocol
from exectax.llm.replies import Completion, ToolCall
from exectax.rawlog.screenshots import screenshot_part, store_screenshot, with_screenshots
from exectax.runner.replay import replay_episodes
from exectax.specs.arms import Arm, Endpoint
from tests.llm.test_routes import READERS
from tests.support.bench import RIGHT, logged_prompts, run, run_replies, write_benchmark
from tests.support.browsing import browsing
from tests.support.claude import Claude
from tests.support.provider import ScriptedProvider, call, calls

PAGES = browsing({f"/{page}": f"<h1>This is the page number {page}</h1>" for page in range(5)})
VISITS = [call("goto", url=f"/{page}") for page in range(1, 5)]
# Where each wire format keeps an image, beside a tool's result.
IMAGE_PLACES = {
    "chat": ("content", "image_url", "url"),
    "responses": ("content", "image_url"),
    "messages": ("content", "source", "data"),
    "generateContent": ("parts", "inline_data", "data"),
    "ollama": ("images",),
}


def places_of(text, value, path=()):
    if isinstance(value, dict):
        return [place for key, item in value.items() for place in places_of(text, item, (*path, key))]
    if isinstance(value, list):
        return [place for item in value for place in places_of(text, item, path)]
    return [path] if isinstance(value, str) and text in value else []


def images_in(request):
    return len(places_of("iVBORw0KGgo", request.messages))


@pytest.mark.slow
@pytest.mark.parametrize("output", ["tools", "prompt"])
def test_each_page_comes_with_a_picture_that_is_stored_once_outside_the_log(tmp_path, output):
    ran, requests = run_replies(tmp_path, *VISITS[:2], RIGHT, arms=[{"vision": True, "output": output}], **PAGES)

    folder = ran.home.raw / ran.run_id
    log = b"".join(path.read_bytes() for path in folder.glob("*.jsonl"))
    assert list(map(images_in, requests)) == [1, 2, 3] and len(list(folder.rglob("*.png"))) == 3
    assert b"iVBORw0KGgo" not in log and "number 0" not in json.dumps(ran.values("request", "added"))
    assert [with_screenshots(prompt, folder) for prompt in logged_prompts(ran)] == [r.messages for r in requests]
    assert [replay.divergence for replay in replay_episodes(ran.home, [ran.result.episode_id])] == [None]


def test_screenshots_that_are_only_kept_are_not_shown(tmp_path):
    ran, requests = run_replies(tmp_path, RIGHT, screenshots=True, **PAGES)

    assert ran.lines("step")[0].screenshot and images_in(requests[0]) == 0


def test_pictures_count_towards_the_memory(tmp_path):
    ran, requests = run_replies(tmp_path, *VISITS, RIGHT, arms=[{"vision": True, "memory_tokens": 3000}], **PAGES)

    assert max(map(images_in, requests)) == 2
    assert ran.lines("request")[2].forgotten_tokens == 2 * (1280 * 720 // 750)


def test_a_worker_sees_the_page_that_it_starts_on(tmp_path):
    replies = call("delegate", worker=1, subtask="Look."), RIGHT

    _, requests = run_replies(tmp_path, *replies, arms=[{"vision": True, "team": 2}], **PAGES)

    assert images_in(requests[1]) == 1


def test_claude_caches_the_pictures_of_a_batch_and_keeps_its_thinking(tmp_path):
    claude = Claude(calls(("goto", {"url": "/1"}), ("goto", {"url": "/2"})), VISITS[2], RIGHT)
    arm = {"model": "anthropic/claude-haiku-5-5", "vision": True}
    with ScriptedProvider(claude) as provider:
        ran = run(write_benchmark(tmp_path, provider, arms=[arm], **PAGES))

    assert list(map(images_in, provider.requests)) == [1, 3, 4] and b"Thought 1." in provider.requests[-1].body
    assert ran.values("reply", "cached_input_tokens") == [0, *ran.values("reply", "input_tokens")[:-1]]


@pytest.mark.parametrize("model", READERS)
async def test_on_every_route_the_picture_goes_out_as_an_image_of_the_users(tmp_path, model):
    protocol = ReplyProtocol([FINISH], "tools")
    reply, answer = protocol.turn(Completion(tool_calls=(ToolCall("a", "finish", "{}"),)), ["Done."])
    picture = Screenshot(store_screenshot(tmp_path, "one", SAMPLE_PNG), 1)
    messages = [{"role": "user", "content": "Go."}, *Turn((Entry(reply), Entry(answer, "Page: /", picture))).messages]
    with ScriptedProvider(lambda request: RIGHT) as provider:
        async with Client(Endpoint(model=model, api_base=provider.url)) as client:
            exchange = await client.send(with_screenshots(messages, tmp_path), protocol.params, "call")

    assert exchange.http_status == 200, exchange.problem
    last = provider.requests[0].messages[-1]
    assert (last["role"], places_of(b64encode(SAMPLE_PNG).decode(), last)) == ("user", [IMAGE_PLACES[READERS[model]]])


@pytest.mark.parametrize("model", ["local/lab/tiny", "deepseek/deepseek-chat"])
def test_a_model_that_takes_no_images_is_named(model):
    (problem,) = request_problems(Arm(name="a", model=model, output="prompt", vision=True))

    assert model in problem and "Remove vision" in problem


def test_a_logged_path_can_name_only_a_screenshot(tmp_path):
    (tmp_path / "notes.txt").write_text("private")

    with pytest.raises(StorageError, match="screenshots"):
        with_screenshots([{"role": "user", "content": [screenshot_part("../notes.txt")]}], tmp_path)
