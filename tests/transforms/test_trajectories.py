from exectax.records import ReferenceStep
from tests.support.logs import RunLog
from tests.transforms.expecting import expect


def scenario(home):
    with RunLog(home, "paths") as log:
        log.arm("a", input_price=1000, output_price=0)
        log.task("task", reference=[ReferenceStep(action=f"open_{page}", arguments="{}") for page in "bc"])
        # Each starts on page a.
        for pages, is_success in (("bc", True), ("bc", True), ("babbc", True), ("d", False)):
            episode = log.episode("a", "task").step("start", step=0, state_hash="a")
            for page in pages:
                episode.call().step(f"open_{page}", state_hash=page)
            episode.step("finish").end(is_success=is_success)


def test_trials_are_set_against_the_reference_and_each_other(published):
    expect(
        published.row("from trajectories where run_id = 'paths'"),
        mean_steps=2.5,
        step_ratio=3 / 2,
        mean_backtracks=2 / 4,
        distinct_paths=3,
        path_agreement=1 / 6,
        mean_cost_usd=2.5,
        cost_variation=3**0.5 / 2.5,
    )
