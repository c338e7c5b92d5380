"""Scripted solutions that read only what an agent is shown, graded by MiniWoB++'s own reward."""

import importlib.util
import re
import runpy

import pytest

from exectax.actions import Action
from exectax.environments.browser import find_ref
from exectax.errors import InputError
from exectax.home import TASK_SPECS
from exectax.specs.loading import load_suite
from tests.support.play import play

pytestmark = pytest.mark.asyncio(loop_scope="module")

SUITE = load_suite("miniwob")
FIRST_OF = {task.family: task for task in reversed(SUITE.tasks)}
FINISH = Action("finish", {"answer": "done"})


def click(page, target):
    return Action("click", {"ref": find_ref(page, target)})


def quoted(page):
    return re.findall(r'"(.*?)"', page.splitlines()[1])


def fill_in(page, texts, button='button "Submit"'):
    for ref, text in zip(re.findall(r"\[(e\d+)\] textbox$", page, re.M), texts, strict=True):
        yield Action("type", {"ref": ref, "text": text})
    yield click(page, button)


def choose_list(page):
    yield Action("select", {"ref": "e1", "option": re.search(r"Select (.*) from the list", page)[1]})
    yield click(page, 'button "Submit"')


def tick(page, role):
    for name in re.search(r"Select (.*) and click Submit", page)[1].split(", "):
        yield click(page, f'{role} "{name}"')
    yield click(page, 'button "Submit"')


def find_link(page, role):
    link = f'link "{quoted(page)[0]}"'
    for ref in re.findall(rf'\[(e\d+)\] {role} "(?:Tab|Section) #', page):
        if not find_ref(page, link):
            page = (yield Action("click", {"ref": ref})).page
    yield click(page, link)


def guess_number(page):
    for guess in range(10):
        yield Action("type", {"ref": "e1", "text": str(guess)})
        if "is over" in (yield click(page, 'button "Submit"')).page:
            return


def search_engine(page):
    position = int(re.search(r"click the (\d+)", page)[1]) - 1
    yield Action("type", {"ref": "e1", "text": quoted(page)[0]})
    page = (yield click(page, 'button "Search"')).page
    if position >= 3:
        page = (yield click(page, f'link "{position // 3 + 1}"')).page
    yield Action("click", {"ref": re.findall(r"\[(e\d+)\] link", page)[position % 3]})


def use_autocomplete(page):
    start, end = [*quoted(page), ""][:2]
    page = (yield Action("type", {"ref": "e1", "text": start})).page
    yield Action("click", {"ref": re.search(rf'\[(e\d+)\] \w+ "{start}[^"]*{end}"', page)[1]})
    yield click(page, 'button "Submit"')


def enter_date(page):
    month, day, year = re.search(r"(\d\d)/(\d\d)/(\d{4})", page).groups()
    yield from fill_in(page, [f"{year}-{month}-{day}"])


def read_table(page):
    label = re.search(r"value of (.*) into", page)[1]
    yield from fill_in(page, [re.search(rf"{label} \| (.*)", page)[1]])


def clicks(page, *targets):
    for target in targets:
        yield click(page, target)


SOLUTIONS = {
    "choose_list": choose_list,
    "click_button": lambda page: clicks(page, f'button "{quoted(page)[0]}"'),
    "click_button_sequence": lambda page: clicks(page, 'button "ONE"', 'button "TWO"'),
    "click_checkboxes_large": lambda page: tick(page, "checkbox"),
    "click_collapsible_2": lambda page: find_link(page, "tab"),
    "click_dialog": lambda page: clicks(page, 'button "Close"'),
    "click_link": lambda page: clicks(page, f'link "{quoted(page)[0]}"'),
    "click_option": lambda page: tick(page, "radio"),
    "click_tab_2": lambda page: find_link(page, "link"),
    "enter_date": enter_date,
    "enter_password": lambda page: fill_in(page, quoted(page) * 2),
    "focus_text": lambda page: clicks(page, "textbox"),
    "guess_number": guess_number,
    "login_user": lambda page: fill_in(page, quoted(page), 'button "Login"'),
    "read_table": read_table,
    "search_engine": search_engine,
    "use_autocomplete": use_autocomplete,
}
QUICK = ("click_link", "login_user")


@pytest.mark.parametrize(
    "family", [pytest.param(family, marks=() if family in QUICK else pytest.mark.slow) for family in SOLUTIONS]
)
async def test_a_scripted_solution_earns_the_reward(chromium, family):
    def solve(task, observation):
        yield from SOLUTIONS[family](observation.page)
        yield FINISH

    played = await play(SUITE, FIRST_OF[family], solve, environments=chromium)

    assert played.objection is None, [step.observation for step in played.steps]


async def test_idling_fails_and_so_does_a_second_try_at_the_same_problem(chromium):
    def idle(task, observation):
        yield FINISH

    def wrong_then_right(task, observation):
        yield click(observation.page, 'button "Login"')
        again = yield Action("press", {"key": "F5"})
        assert again.page == observation.page
        yield from SOLUTIONS["login_user"](again.page)
        yield FINISH

    assert not (await play(SUITE, FIRST_OF["login_user"], idle, environments=chromium)).is_success
    assert "-1" in (await play(SUITE, FIRST_OF["login_user"], wrong_then_right, environments=chromium)).objection


async def test_without_the_package_the_suite_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .\.\[miniwob\]"):
        runpy.run_path(str(TASK_SPECS / "suites/miniwob/puzzle.py"))
