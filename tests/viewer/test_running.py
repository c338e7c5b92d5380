"""A run that is still going, in a home that has no release."""

import shutil
from contextlib import ExitStack
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from exectax.home import Home
from exectax.rawlog import LogWriter, log_files
from exectax.viewer import addresses as to
from exectax.viewer.followed_run import FollowedRun
from exectax.viewer.paging import PAGE_SIZE
from exectax.viewer.unpublished import UnpublishedRuns
from tests.support.logs import STARTED_AT, RunLog

RUN, PLANNED = "going", 80
expect.set_options(timeout=30_000)


class GoingRun:
    def __init__(self, home, writer):
        self.home, self.writer = home, writer
        with RunLog(home, RUN) as self._log:
            self._log.arm("a")
            self._waiting = [self._log.episode("a", f"task-{number}") for number in range(PLANNED)]
        self._finished = 0

    def finish(self, episodes):
        self._log.records.clear()
        for episode in self._waiting[self._finished : self._finished + episodes]:
            self._finished += 1
            episode.call().end(logged_at=STARTED_AT + timedelta(seconds=self._finished))
        for record in self._log.records:
            self.writer.write(record)

    @property
    def newest_file(self):
        return log_files(self.home.raw / RUN)[-1]


@pytest.fixture
def writing():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def going(tmp_path, writing):
    home = Home(tmp_path)
    return GoingRun(home, writing.enter_context(LogWriter(home.raw / RUN)))


def passed(runs):
    return runs.read(None)[RUN].outcomes()["success"]


def test_a_run_is_marked_as_going_until_its_writer_ends(going, writing, serve):
    client = serve(going.home)
    going.finish(2)
    assert "still going" in client.get("/").text
    assert f"2 of {PLANNED} episodes finished" in client.get(to.run(RUN)).text
    assert "Nothing to compare yet" in client.get(to.compare(RUN)).text
    writing.close()
    assert "not published" in client.get("/").text


def test_lines_that_were_read_are_not_read_again(going):
    runs = UnpublishedRuns(going.home)
    going.finish(2)
    assert passed(runs) == 2
    with going.newest_file.open("r+b") as file:
        file.write(b"!")
    going.finish(1)
    assert passed(runs) == 3
    assert "line 1: damaged line" in UnpublishedRuns(going.home).read(None)[RUN].problem


def test_half_a_line_is_read_once_it_is_whole(going, writing):
    going.finish(1)
    writing.close()
    whole, runs = going.newest_file.read_bytes(), UnpublishedRuns(going.home)
    going.newest_file.write_bytes(whole[:-20])
    assert passed(runs) == 0
    going.newest_file.write_bytes(whole)
    assert passed(runs) == 1


def test_a_run_that_is_deleted_and_started_again_keeps_nothing_of_the_first(going):
    runs = UnpublishedRuns(going.home)
    going.finish(2)
    assert passed(runs) == 2
    shutil.rmtree(going.home.raw / RUN)
    GoingRun(going.home, None)
    assert passed(runs) == 0


def test_logs_too_long_for_one_request_are_read_over_several(going):
    going.finish(3)
    run, shares = FollowedRun(RUN), []
    while run.share_read < 1:
        run.read({path: path.stat().st_size for path in log_files(going.home.raw / RUN)}, deadline=0)
        shares.append(run.share_read)
    assert len(shares) > PLANNED
    assert shares == sorted(shares)
    assert run.outcomes() == {"success": 3, "pending": PLANNED - 3}


def test_a_damaged_log_is_named_and_does_not_take_the_front_page_down(going, serve):
    going.finish(1)
    with going.newest_file.open("ab") as file:
        file.write(b"not a record\n")
    page = serve(going.home).get("/").raise_for_status().text
    assert f"{going.newest_file.name}, line 5: damaged line" in page


@pytest.mark.slow
def test_episodes_show_as_they_finish_and_the_reader_keeps_focus_place_and_typing(going, serve, page):
    page.goto(f"{serve(going.home).base_url}{to.episodes(RUN)}")
    expect(page.get_by_text("No episode has finished yet.")).to_be_visible()
    page.get_by_role("searchbox").fill("half a wo")
    going.finish(PAGE_SIZE)
    expect(page.locator("[data-row]")).to_have_count(PAGE_SIZE)
    expect(page.get_by_role("searchbox")).to_be_focused()

    oldest = page.get_by_role("link", name="task-0", exact=True)
    oldest.focus()
    top = oldest.bounding_box()["y"]
    going.finish(10)
    expect(page.locator("[data-row]").first).to_have_text("task-59")
    expect(page.locator("h1")).to_contain_text("60 episodes")
    expect(oldest).to_be_focused()
    assert oldest.bounding_box()["y"] == pytest.approx(top, abs=2)
    expect(page.get_by_role("searchbox")).to_have_value("half a wo")


@pytest.mark.slow
def test_a_new_run_shows_on_an_open_front_page_and_its_overview_counts_on(tmp_path, writing, serve, page):
    home = Home(tmp_path)
    page.goto(str(serve(home).base_url))
    expect(page.get_by_role("heading", name="No runs yet")).to_be_visible()
    going = GoingRun(home, writing.enter_context(LogWriter(home.raw / RUN)))
    page.get_by_role("link", name=RUN, exact=True).click()
    going.finish(4)
    expect(page.get_by_role("link", name="4 passed")).to_be_visible()
