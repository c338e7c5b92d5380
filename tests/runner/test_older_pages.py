"""Replays of browser episodes whose log holds another harness version's refs and views."""

import re

import pytest

from exectax.environments.browser import find_ref
from exectax.runner.replay import replay_episodes
from tests.support.bench import RIGHT, run, write_benchmark
from tests.support.browsing import browsing
from tests.support.provider import ScriptedProvider, call

ROWS = "".join(f"<p>Order {row} is on its way to the depot</p>" for row in range(300))
PAGES = {
    "/": '<a href="/wrong">Open</a> <a href="/list">Open</a>',
    "/list": f'{ROWS}<a href="/last">Last</a>',
    "/last": "Arrived",
}


def to_the_last_page(request):
    page = request.messages[-1]["content"]
    if "Arrived" in page:
        return RIGHT
    if opens := re.findall(r'\[(e\d+)] link "Open"', page):
        return call("click", ref=opens[1])
    return call("click", ref=ref) if (ref := find_ref(page, 'link "Last"')) else call("scroll", direction="down")


def replayed(folder, edit=lambda text: text):
    """The log is made to look like version 1's: with other refs, and scrolls that now lead elsewhere."""
    fields = browsing(PAGES)
    fields["tasks"][0]["expect"]["page"] = "Arrived"
    with ScriptedProvider(to_the_last_page) as provider:
        ran = run(write_benchmark(folder, provider, **fields))
    assert ran.result.is_success and "scroll" in ran.values("step", "action")
    for path in (ran.home.raw / ran.run_id).glob("*.jsonl"):
        text = re.sub(r'"harness_version":\d+', '"harness_version":1', path.read_text())
        text = text.replace('direction\\":\\"down', 'direction\\":\\"up')
        path.write_text(re.sub(r"\be(\d)\b", r"e7\1", edit(text)))
    return replay_episodes(ran.home, [ran.result.episode_id])[0]


@pytest.mark.slow
def test_each_control_is_found_by_its_name_and_its_place_among_namesakes(tmp_path):
    replay = replayed(tmp_path)

    assert (replay.divergence, replay.replayed.is_success) == (None, True)


@pytest.mark.slow
def test_a_control_that_is_gone_stops_the_replay_and_is_named(tmp_path):
    replay = replayed(tmp_path, lambda text: text.replace('link \\"Last', 'link \\"Final'))

    assert replay.divergence and 'link "Final" of step' in replay.replayed.detail
