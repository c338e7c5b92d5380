"""The mart `judges`, and its section of the report."""

from datetime import timedelta

import pytest

from exectax.release.latest import open_latest
from exectax.report.caveats import caveats
from exectax.report.judges import judges
from exectax.report.run_view import RunView
from exectax.report.runs import read_run
from tests.support.bench import lookups, run, task_number, write_benchmark
from tests.support.logs import STARTED_AT, RunLog
from tests.support.provider import ScriptedProvider, call
from tests.transforms.expecting import expect

LONG_AGO = STARTED_AT - timedelta(weeks=30)
PRICE = {"input_price": 1, "output_price": 0}


def script(request):
    """Each arm solves the even tasks. The judge `vain` also passes its own model's on one task in five."""
    number = task_number(request)
    if b"You grade" not in request.body:
        return call("finish", answer=f"{'bad' if number % 2 else 'good'} work by {request.model}")
    is_favoured = request.model == "vain" and b"work by vain" in request.body and number % 10 in (1, 3)
    return call("grade", reason="So I say.", is_success=b"good work" in request.body or is_favoured)


def play_known_bias(home):
    """Code checks the first ten tasks too."""
    tasks = [task | {"expect": {"judge": "It is fine."}} for task in lookups(40)]
    for task in tasks[:10]:
        task["expect"]["pattern"] = "good.*"
    with ScriptedProvider(script) as provider:
        panel = [
            {"model": f"openai/{name}", "api_base": provider.url, "price": {"input": usd, "output": 0}}
            for name, usd in (("vain", 10), ("fair", 1000))
        ]
        panel[0]["allow_own_model"] = True
        arms = [{"name": name, "price": {"input": 1, "output": 0}} for name in ("vain", "plain")]
        folder = home.root.parent / "judges-known"
        run(write_benchmark(folder, provider, arms, tasks, name="judges-known", judges=panel), home, "judges-known")


def write_panel(home, run_id, arms, says):
    """`says` has each judge's verdict as a function of the arm and the task's number. Returns the episodes' ids."""
    ids = {}
    with RunLog(home, run_id, started_at=LONG_AGO) as log:
        for place, judge in enumerate(says):
            log.judge(model=judge, is_further=place > 0)
        for arm in arms:
            log.arm(arm, **PRICE)
            for task in range(40):
                said = [{"judge": judge, "is_success": verdict(arm, task)} for judge, verdict in says.items()]
                grade = {"grader": "judge", "is_success": said[0]["is_success"], "judgements": said}
                ids[arm, task] = log.episode(arm, f"t{task}").call().end(**grade).episode_id
    return ids


def favouring(own):
    return lambda arm, task: task % 2 == 0 or (arm == own and task % 10 in (1, 3))


def scenario(home):
    play_known_bias(home)
    rivals = {"scripted/x": favouring("x"), "scripted/y": favouring("y")}
    write_panel(home, "judges-rivals", "xy", rivals)
    write_panel(home, "judges-rivals-and-arm", "xyz", rivals)
    write_panel(home, "judges-one-fair", "xyz", {"scripted/x": favouring(None), "bedrock/y-v1:0": favouring("y")})
    patchy = {"scripted/j": favouring(None), "scripted/k": lambda arm, task: True if task < 10 else None}
    ids = write_panel(home, "judges-patchy", "x", patchy)
    reviews = home.root / "reviews.csv"
    earlier = reviews.read_text() if reviews.exists() else "episode,verdict,minutes to recover"
    reviews.write_text("\n".join([earlier.strip(), *(f"{ids['x', task]},fail," for task in (0, 1, 3, 11))]))
    with RunLog(home, "judges-lone", started_at=LONG_AGO) as log:
        log.judge(model="scripted/x", **PRICE)
        log.judge(model="scripted/of-a-failed-regrade", logged_at=STARTED_AT + timedelta(days=1))
        log.arm("x", **PRICE)
        log.episode("x", "judged").call().call(purpose="judge").end(grader="judge", is_self_judged=True)
        log.episode("x", "failed-by-code").call().end(is_success=False)


def row(published, run_id, arm, judge):
    return published.row("from judges where run_id = ? and arm = ? and ends_with(judge, ?)", run_id, arm, judge)


def lifts(published, run_id):
    rows = published.rows("from judges where run_id = ? and is_own_model", run_id)
    return {each["arm"]: (pytest.approx(each["own_model_lift"]), each["is_bias_shown"]) for each in rows}


def test_a_known_bias_of_20_points_comes_back(published):
    vain = row(published, "judges-known", "vain", "vain")

    expect(vain, is_deciding=True, episodes=40, pass_rate=0.7, agreement_with_judges=0.8, clusters=40)
    expect(vain, own_model_lift=0.2, is_bias_shown=True)
    assert 0 < vain["own_model_lift_ci_low"] < 0.2 < vain["own_model_lift_ci_high"]
    expect(row(published, "judges-known", "plain", "vain"), pass_rate=0.5, is_own_model=False, own_model_lift=None)
    expect(row(published, "judges-known", "vain", "fair"), pass_rate=0.5, is_deciding=False, is_bias_shown=None)


def test_agreement_with_code_counts_the_episodes_that_code_failed(published):
    vain, fair = (row(published, "judges-known", "vain", judge) for judge in ("vain", "fair"))

    expect(vain, code_checked_episodes=10, agreement_with_code=0.8, code_failures=5, passed_code_failures=2)
    expect(fair, agreement_with_code=1, passed_code_failures=0)
    expect(published.row("from scorecard where run_id = 'judges-known' and arm = 'vain'"), success_rate=26 / 40)
    expect(published.row("from judge_agreement where run_id = 'judges-known' and arm = 'vain'"), judged_episodes=35)


def test_each_judges_calls_have_its_own_price_and_are_not_the_arms(published):
    query = (
        "select judge, sum(input_tokens) / 1e6 as millions from calls where run_id = 'judges-known' and arm = 'vain'"
    )
    millions = {each["judge"]: each["millions"] for each in published.rows(f"{query} group by all")}

    expect(row(published, "judges-known", "vain", "vain"), calls=40, cost_usd=10 * millions["openai/vain"])
    expect(row(published, "judges-known", "vain", "fair"), calls=40, cost_usd=1000 * millions["openai/fair"])
    expect(published.row("from cost where run_id = 'judges-known' and arm = 'vain'"), cost_usd=millions[None])


def test_two_judges_that_favour_themselves_are_told_apart_only_by_an_arm_of_a_third_model(published):
    assert lifts(published, "judges-rivals") == {"x": (None, None), "y": (None, None)}
    assert lifts(published, "judges-rivals-and-arm") == {"x": (0.2, True), "y": (0.2, True)}


def test_a_fair_judge_is_not_accused_of_its_rivals_bias_under_whichever_providers_name(published):
    assert lifts(published, "judges-one-fair") == {"x": (0, False), "y": (0.2, True)}


def test_missing_verdicts_are_counted_and_left_out_of_every_rate(published):
    first, patchy = (row(published, "judges-patchy", "x", judge) for judge in "jk")

    expect(patchy, episodes=40, unknown_verdicts=30, pass_rate=1, agreement_with_judges=0.5)
    expect(patchy, reviewed_episodes=3, agreement_with_reviews=0, agreement_with_code=None)
    expect(first, unknown_verdicts=0, agreement_with_judges=0.5, reviewed_episodes=4, agreement_with_reviews=0.75)


def test_a_lone_judge_has_a_pass_rate_and_nothing_to_agree_with(published):
    lone = published.row("from judges where run_id = 'judges-lone'")

    expect(lone, judge="scripted/x", is_deciding=True, is_own_model=True, episodes=1, pass_rate=1, cost_usd=0.001)
    expect(lone, agreement_with_judges=None, agreement_with_code=None, own_model_lift=None)


def test_the_report_warns_of_a_deciding_judges_bias_beside_the_pick_and_of_others_in_its_section(published):
    with open_latest(published.home) as release:
        known, one_fair, rivals, patchy, lone = (
            read_run(release, f"judges-{name}") for name in ("known", "one-fair", "rivals", "patchy", "lone")
        )

        assert "favour its own model, which raises the success rate of <em>vain</em>" in RunView(known).verdict()
        assert "+20.0 pt" in RunView(known).section("judges")
        assert "It decides the grades" in judges(known).notes[0]
        assert not any("favour" in caveat for caveat in caveats(one_fair))
        assert judges(one_fair).notes == ["bedrock/y-v1:0 is shown to favour its own model. It decides none."]
        assert "an arm of neither's model" in judges(rivals).notes[0]
        assert "no verdict on 30 of 40 episodes" in judges(patchy).notes[0]
        assert judges(lone) is None
