"""A benchmark file: which arms run which suites."""

from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from exectax.specs.arms import Arm, Endpoint, Judge
from exectax.specs.fields import (
    Fraction,
    Name,
    Spec,
    StepLimit,
    Texts,
    VariableName,
)

Condition = Literal["clean", "flaky", "drift", "deceptive", "cluttered", "reworded", "garbled", "injection"]
PickBy = Literal["success_rate", "cost_per_success_usd", "total_cost_per_success_usd"]

JUDGE, CUSTOMER = "the judge", "the customer"


class SuiteChoice(Spec):
    """A suite, or a part of one."""

    suite: str
    """A bundled suite's name, or a file."""
    tags: Texts = []
    """Keep the tasks that have one of these tags. A logged request has one tag, its model."""
    skip_tags: Texts = []
    """Leave out the tasks that have one of these tags."""
    sample: PositiveInt | None = None
    """Keep this many tasks, drawn with the benchmark's seed and spread over the families, or a log's conversations."""
    max_steps: StepLimit | None = None
    """The most steps in an episode, in place of the suite's own limit."""
    time_limit_s: PositiveFloat | None = None
    """The time limit of one episode, in place of the suite's own."""

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, written: Any) -> Any:
        return {"suite": written} if isinstance(written, str) else written


class Needs(Spec):
    """What an arm must achieve to be deployed."""

    min_success_rate: Fraction | None = None
    max_p95_latency_s: PositiveFloat | None = None
    """The most that the 95th percentile of an episode's duration may be."""
    max_silent_failure_rate: Fraction | None = None
    max_p95_first_token_s: PositiveFloat | None = None
    """The most that the 95th percentile of a call's wait for its first token may be. Only streams show it."""
    max_execution_tax: NonNegativeFloat | None = None
    """The most wasted calls for each productive one."""
    max_provider_fault_rate: Fraction | None = None
    """The largest share of calls that may end in a rate limit, a server error, a timeout or a lost connection."""
    tasks_per_day: PositiveInt = 10_000
    """Annual spend and waste are projected at this volume."""


class Rates(Spec):
    """Assumptions behind the total cost of ownership, which is unknown without them."""

    infrastructure_usd_per_hour: NonNegativeFloat
    people_usd_per_hour: NonNegativeFloat
    escalation_minutes: NonNegativeFloat
    announced_failure_minutes: NonNegativeFloat
    silent_failure_minutes: NonNegativeFloat


class Benchmark(Spec):
    name: Name
    suites: list[SuiteChoice] = Field(min_length=1)
    arms: list[Arm] = Field(min_length=1)
    trials: int = Field(default=1, ge=1, le=100_000)
    conditions: list[Condition] = Field(default=["clean"], min_length=1)
    seed: int = 0
    """Draws the tasks from their templates, and the faults. A new seed gives new instances."""
    judges: list[Judge] = []
    """In place of `judge`: each grades every finished episode of a judged task, and the first decides."""
    judge: Judge | None = Field(default=None, validate_default=True)
    customer: Endpoint | None = None
    """The model that plays the customers who have a persona."""
    budget_usd: PositiveFloat | None = None
    min_scored: Fraction = 0.9
    """An arm is withheld from the scorecard if, in any cell, a smaller share of its episodes ran to their end."""
    needs: Needs = Needs()
    rates: Rates | None = None
    pick_by: PickBy = "success_rate"
    """The figure that decides the pick, among the arms that meet `needs`. The total cost needs `rates`."""
    stop_early: bool = False
    """Stop paying for an arm once it is shown to lose by `pick_by`, or to miss `needs`."""
    concurrency_sweep: list[PositiveInt] = []
    """Run the clean episodes again at each of these concurrencies, as the condition `load`."""
    screenshots: bool = False
    """Keep a picture of the page after each browser step."""
    workers: int = Field(default=1, ge=1, le=256)
    """Processes that share the episodes."""
    schedule: str | None = None
    """Cron expression of a refresh. It is off until switched on in the Dagster UI."""
    timezone: str = "UTC"
    """The time zone of `schedule`."""
    publish_to: VariableName | None = None
    """The name of a variable that holds a PostgreSQL URL, which gets a copy of each release."""
    keep_releases: PositiveInt = 10

    @property
    def named_judges(self) -> dict[str, Judge]:
        """Every judge, the deciding one first, by names that no arm can have."""
        further = {f"{JUDGE} {judge.model}": judge for judge in self.judges[1:]}
        return {JUDGE: self.judge} | further if self.judge else {}

    @property
    def other_models(self) -> dict[str, Endpoint]:
        """The models that are no arm's, by names that no arm can have."""
        return {name: model for name, model in (*self.named_judges.items(), (CUSTOMER, self.customer)) if model}

    @field_validator("judges")
    @classmethod
    def _each_model_once(cls, judges: list[Judge]) -> list[Judge]:
        if len({judge.model for judge in judges}) < len(judges):
            raise ValueError("lists a model twice. A judge is known by its model")
        return judges

    @field_validator("judge", mode="before")
    @classmethod
    def _is_not_a_list(cls, written: Any) -> Any:
        if isinstance(written, list):
            raise ValueError("takes one model. For a list, write `judges`")
        return written

    @field_validator("judge")
    @classmethod
    def _is_the_first_of_judges(cls, judge: Judge | None, info: ValidationInfo) -> Judge | None:
        first: Judge | None = next(iter(info.data.get("judges", [])), judge)
        if judge and judge != first:
            raise ValueError("can't stand beside `judges`. Make it the first of that list, which decides")
        return first

    @property
    def arm_endpoints(self) -> list[Arm]:
        return [endpoint for arm in self.arms for endpoint in arm.endpoints]

    @field_validator("conditions", "concurrency_sweep")
    @classmethod
    def _each_once(cls, values: list[Any]) -> list[Any]:
        if len(set(values)) < len(values):
            raise ValueError("lists a value twice. For repeats, raise trials")
        return values

    @field_validator("pick_by")
    @classmethod
    def _can_be_measured(cls, pick_by: PickBy, info: ValidationInfo) -> PickBy:
        # A field that has a mistake of its own is missing from `info.data`.
        if pick_by == "total_cost_per_success_usd" and info.data.get("rates", "mistaken") is None:
            raise ValueError(
                f"the total cost is unknown without `rates`. Add them ({', '.join(Rates.model_fields)}), "
                "or pick by cost_per_success_usd"
            )
        if "clean" not in info.data.get("conditions", ["clean"]):
            raise ValueError("the pick is made under the clean condition. Add clean to `conditions`, or remove pick_by")
        return pick_by

    @field_validator("stop_early")
    @classmethod
    def _has_a_pick(cls, stop_early: bool, info: ValidationInfo) -> bool:
        if stop_early and "clean" not in info.data.get("conditions", ["clean"]):
            raise ValueError(
                "arms are stopped on their clean episodes. Add clean to `conditions`, or remove stop_early"
            )
        return stop_early

    @field_validator("schedule")
    @classmethod
    def _is_cron(cls, schedule: str | None) -> str | None:
        if schedule is None:
            return None
        from croniter import croniter

        if len(schedule.split()) > 5 or not croniter.is_valid(schedule, strict=True):
            raise ValueError('expected a cron expression (minute hour day month weekday), such as "0 6 * * 1"')
        return schedule

    @field_validator("timezone")
    @classmethod
    def _is_a_time_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("expected an IANA time zone, such as UTC or Europe/Paris") from None
        return name
