"""Benchmarks whose true gap is the one that `exectax check` names, judged by the real comparison.

`python -m tests.statistics.power_simulation` prints the table in docs/methods.md.
"""

from dataclasses import dataclass
from itertools import product
from math import comb

import numpy as np

from exectax.statistics.estimates import ALPHA
from exectax.statistics.estimators import Clusters
from exectax.statistics.intervals import Timings
from exectax.statistics.power import Plan, plan_for, rates_apart, smallest_gap
from exectax.statistics.variation import observed
from tests.statistics.simulation import verdicts

FAMILIES = {"no families": (1,), "families of 5": (5,), "families of 1 to 12": (1, 2, 3, 4, 8, 12)}


@dataclass(frozen=True)
class World:
    """An episode succeeds if a sum of effects is low enough. They are skewed, where `power` takes them to be normal."""

    families: str
    success: float = 0.5
    trials: int = 1
    arms: int = 2
    shared: float = 0.7
    """The share of the variance that is the task's difficulty, the same for every arm."""

    def sizes(self, tasks):
        pattern = FAMILIES[self.families]
        return np.resize(pattern, round(tasks * len(pattern) / sum(pattern)))

    def play(self, rng, sizes, rates, samples):
        """Outcomes on the axes (arm, sample, task, trial)."""
        cluster = np.arange(len(sizes)).repeat(sizes)

        def effect(arms):
            by_family, by_task = (rng.standard_gamma(4, (arms, samples, n), "f4") for n in (len(sizes), len(cluster)))
            return (0.4**0.5 * by_family[..., cluster] + 0.6**0.5 * by_task)[..., None]

        luck = 2 * rng.standard_normal((len(rates), samples, len(cluster), self.trials), "f4")
        hardness = self.shared**0.5 * effect(1) + ((1 - self.shared) / 2) ** 0.5 * (effect(len(rates)) + luck)
        return hardness <= np.quantile(hardness.ravel()[:: 1 + hardness.size // 10**6], rates)[:, None, None, None]

    def earlier_run(self, rng, tasks):
        sizes = self.sizes(tasks)
        outcomes = self.play(rng, sizes, [self.success] * 2, 1 + 20_000 // tasks)[:, 0].reshape(2, -1).astype(float)
        task = np.arange(sizes.sum()).repeat(self.trials)
        return observed(outcomes, task, np.arange(len(sizes)).repeat(sizes)[task])

    def plan(self, tasks):
        return Plan(tuple(self.sizes(tasks).tolist()), self.trials, self.arms)

    def found(self, rng, plan, rates, samples):
        sizes = np.array(plan.cluster_sizes)
        solved = np.add.reduceat(self.play(rng, sizes, rates, samples).sum(-1), sizes.cumsum() - sizes, axis=-1)
        return called_better(solved * 1.0, sizes * float(self.trials), self.arms)


def called_better(solved, scored, arms):
    """How often the first of two arms is. `solved` has the axes (arm, sample, cluster)."""
    untimed = Timings(np.empty(0), np.empty(0, np.intp), len(scored))
    scored = np.broadcast_to(scored, solved[0].shape)
    sides = [Clusters({"successes": each, "scored_episodes": scored}, untimed) for each in solved]
    return (verdicts("success_rate", *sides, ALPHA / comb(arms, 2)) > 0).mean()


def found_at_smallest_gap(world, tasks, samples, earlier_tasks=5000, seed=0):
    """None if no gap is stated."""
    rng = np.random.default_rng([seed, tasks])
    variation = world.earlier_run(rng, earlier_tasks)
    gap = smallest_gap(world.plan(tasks), variation)
    return gap and world.found(rng, world.plan(tasks), rates_apart(gap, variation), samples)


def found_with_advised_tasks(world, samples, earlier_tasks=5000, seed=0):
    rng = np.random.default_rng(seed)
    variation = world.earlier_run(rng, earlier_tasks)
    plan = plan_for(0.05, world.plan(60), variation)
    return world.found(rng, plan, rates_apart(0.05, variation), samples)


def _summary(shares):
    shares = [share for share in shares if share is not None]
    return f"{np.mean(shares):.0%} ({min(shares):.0%} to {max(shares):.0%})"


def _print_table():
    print("| plan | 30 tasks | 120 tasks | 480 tasks | tasks for 5 points | those, from a small run |")
    for families in FAMILIES:
        worlds = [World(families, *each) for each in product((0.5, 0.85), (1, 3), (2, 5))]
        columns = [[found_at_smallest_gap(world, tasks, 500) for world in worlds] for tasks in (30, 120, 480)]
        columns.append([found_with_advised_tasks(world, 300) for world in worlds])
        columns.append([found_with_advised_tasks(worlds[0], 100, 120, seed) for seed in range(20)])
        print(f"| {families} | {' | '.join(map(_summary, columns))} |", flush=True)


if __name__ == "__main__":
    _print_table()
