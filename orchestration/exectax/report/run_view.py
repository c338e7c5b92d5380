"""One run's verdict and sections as HTML, each built when it is asked for, for the report and the viewer alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from exectax.report import agreement, efficiency, harness, reliability
from exectax.report.audit.sections import audit_bill, audit_caching, benchmark_bill, benchmark_caching
from exectax.report.awards import blind_spots, has_partial_credit
from exectax.report.changes import changes
from exectax.report.charts import Chart
from exectax.report.claims import claims
from exectax.report.conditions import conditions
from exectax.report.evidence import SCORED, behind, episodes
from exectax.report.failures import failures
from exectax.report.frontier import frontier
from exectax.report.grid import task_grid
from exectax.report.hosts import hosts
from exectax.report.judges import judges
from exectax.report.needs import NEEDS
from exectax.report.other_runs import other_runs
from exectax.report.ownership import total_cost
from exectax.report.parts import Link, price_notes
from exectax.report.pick import Pick, pick
from exectax.report.policies import policies
from exectax.report.runs import Run
from exectax.report.stakes import stakes
from exectax.report.teamwork import teamwork
from exectax.report.templating import render
from exectax.report.trends import trends


@dataclass(frozen=True)
class Topic:
    title: str
    read: Callable[[Run], object]
    """Returns what the template shows, or something false if the run has nothing on this topic."""
    template: str = "section.html"


SECTIONS = {
    "bill": Topic("The bill", audit_bill, "statement.html"),
    "cache-use": Topic("Caching", audit_caching, "statement.html"),
    "changes": Topic("Changes", changes, "changes.html"),
    "agreement": Topic("Agreement with the log", agreement.agreement),
    "replay-costs": Topic("Tax, cost and latency on the logged requests", agreement.replay_costs),
    "disagreements": Topic("Where replies differ", agreement.disagreements),
    "scorecard": Topic("Scorecard", lambda run: run.scorecard, "scorecard.html"),
    "other-runs": Topic("Other runs of this benchmark", other_runs),
    "frontier": Topic("Success against cost", frontier, "frontier.html"),
    "policies": Topic("One arm first, then another", policies, "policies.html"),
    "conditions": Topic("Under each condition", conditions),
    "total-cost": Topic("Total cost of ownership", total_cost),
    "tax": Topic("Execution tax by cause", efficiency.tax_by_cause),
    "losses": Topic("What was lost", benchmark_bill, "statement.html"),
    "caching": Topic("Caching", benchmark_caching, "statement.html"),
    "time": Topic("Where the time goes", efficiency.where_time_goes),
    "load": Topic("Under load", efficiency.under_load),
    "hosts": Topic("One model, several hosts", hosts),
    "pass-k": Topic("Repeatability (pass^k)", reliability.pass_k),
    "depth": Topic("Longer tasks", reliability.depth_curve),
    "guards": Topic("What guards add", harness.guards),
    "teams": Topic("What teams add", harness.teams),
    "teamwork": Topic("Inside the teams", teamwork),
    "judges": Topic("The judges", judges),
    "trends": Topic("Trends", trends),
    "claims": Topic("Loud and silent failures", claims),
    "stakes": Topic("How bad the failures were", stakes),
    "failures": Topic("Failure modes", failures, "failures.html"),
    "grid": Topic("Task by task", task_grid, "grid.html"),
    "withheld": Topic("Withheld arms", lambda run: [row for row in run.arms if not row["is_fit"]], "withheld.html"),
}

# The other sections rest on grades, or on what an agent did over several steps.
_OF_A_REPLAY = ("changes", "agreement", "replay-costs", "disagreements", "tax", "losses", "load", "hosts", "withheld")


@dataclass
class RunView:
    run: Run
    link: Link | None = None
    """Gives figures their addresses. The one-file report has none."""

    @cached_property
    def pick(self) -> Pick:
        return pick(self.run, self.link)

    def verdict(self) -> Markup:
        """What the run was, the pick with its reasons, and the awards."""
        return self._render("verdict.html", pick=self.pick)

    def section(self, name: str) -> Markup:
        """One of `SECTIONS`, which is empty if the run has nothing to show in it."""
        topic = SECTIONS[name]
        content = None if self.run.is_replay and name not in _OF_A_REPLAY else topic.read(self.run)
        return self._render(topic.template, title=topic.title, content=content) if content else Markup()

    def draw(self, chart: Chart) -> Markup:
        """The viewer overrides this, to draw each chart after its page has opened."""
        from exectax.report.drawing import draw

        return draw(chart, self.run.markers)

    def _render(self, template: str, **context: object) -> Markup:
        return render(
            template,
            run=self.run,
            markers=self.run.markers,
            link=self.link,
            draw=self.draw,
            episodes=episodes,
            behind=behind,
            SCORED=SCORED,
            NEEDS=NEEDS,
            price_notes=price_notes,
            blind_spots=blind_spots,
            has_partial_credit=has_partial_credit,
            **context,
        )
