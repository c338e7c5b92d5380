"""Benchmarks whose best arm is known, to hold the pick's stated chance against.

`python -m tests.statistics.pick_simulation` prints the table in docs/methods.md.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from exectax.statistics.estimates import SETTLED
from exectax.statistics.picking import Contest, chances_of_best, growth_to_settle

SETTINGS = {
    "pick_by": ("success_rate", "cost_per_success_usd", "total_cost_per_success_usd"),
    "arms": (2, 3, 5, 9),
    "clusters": (5, 10, 30, 300),
    "family": (1, 5),
    "trials": (1, 3),
    "success": (0.05, 0.5, 0.95),
    "spread": (0.2, 0.5, 1.0),
}
"""`family` is the most tasks in a cluster. `spread` is the deviation of the arms' skill in probits and of log price."""
EQUAL = 1e-6
"""A spread that leaves one arm the best, by a margin that no run can see."""
# The deviations, in probits, of a cluster's difficulty, a task's, and an arm's own knack for a cluster.
_EFFECTS = (1.0, 0.7, 0.5)
_FAILURE_USD = (10, 90)
_MOST_CLUSTERS = 2000
_BANDS = {"under 60%": (0, 0.6), "60% to 80%": (0.6, 0.8), "80% to 95%": (0.8, SETTLED), "95% or more": (SETTLED, 2)}


@dataclass(frozen=True)
class World:
    pick_by: str
    clusters: int
    family: int
    trials: int
    skill: np.ndarray
    price: np.ndarray

    def best(self, arms):
        rate = ndtr(self.skill / math.hypot(1, *_EFFECTS))
        merits = self._merit(1, rate, self.price * (1.5 - rate / 2), np.mean(_FAILURE_USD) * (1 - rate))
        return arms[merits[arms].argmax()]

    def run(self, rng):
        """The arms in order and their contest, on fresh tasks. None unless two can be picked."""
        arms, tasks = len(self.skill), (self.clusters, self.family, 1)
        sizes = ((self.clusters, 1, 1), tasks, (arms, self.clusters, 1, 1))
        ease = self.skill.reshape(-1, 1, 1, 1) + sum(rng.normal(0, *each) for each in zip(_EFFECTS, sizes, strict=True))
        shape = (arms, self.clusters, self.family, self.trials)
        is_solved = rng.normal(size=shape) < ease
        length = rng.lognormal(-0.32, 0.8, tasks) * rng.lognormal(-0.08, 0.4, shape)
        is_run = np.arange(self.family)[:, None] < rng.integers(1, self.family + 1, (self.clusters, 1, 1))
        # A failure runs half as long again.
        usd = self.price.reshape(-1, 1, 1, 1) * length * np.where(is_solved, 1, 1.5)
        people_usd = ~is_solved * rng.choice(_FAILURE_USD, shape)
        sums = np.array([(each * is_run).sum((2, 3)) for each in (np.ones(shape), is_solved, usd, people_usd)])
        totals = sums.sum(-1)
        order = np.lexsort((totals[2], -self._merit(*totals)))
        if self.pick_by != "success_rate":
            order = order[totals[1, order] > 0]
        if len(order) < 2 or not totals[1].any():
            return None
        given = sums[: 2 + SETTINGS["pick_by"].index(self.pick_by), order]
        return order, Contest(*given, failure_usd=np.mean(_FAILURE_USD) * (len(given) == 4))

    def _merit(self, scored, successes, usd, people_usd):
        spent = {"success_rate": scored, "cost_per_success_usd": usd}.get(self.pick_by, usd + people_usd)
        return successes / spent


def simulate(benchmarks, seed=0, follows_advice=False, **fixed):
    """A row for each benchmark that has a pick. Each setting that is not fixed is drawn from SETTINGS."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(benchmarks):
        row = {name: choices[rng.integers(len(choices))] for name, choices in SETTINGS.items()} | fixed
        skill = math.hypot(1, *_EFFECTS) * ndtri(row["success"]) + rng.normal(0, row["spread"], row["arms"])
        price = 0.05 * rng.lognormal(0, row["spread"], row["arms"])
        world = World(row["pick_by"], row["clusters"], row["family"], row["trials"], skill, price)
        if not (result := world.run(rng)):
            continue
        order, contest = result
        row |= {"stated": chances_of_best(contest)[0], "is_right": order[0] == world.best(order)}
        clusters = math.ceil(world.clusters * growth_to_settle(contest)) if follows_advice else 0
        if world.clusters < clusters <= _MOST_CLUSTERS:
            again = replace(world, clusters=clusters).run(rng)
            row["is_then_settled"] = bool(again) and growth_to_settle(again[1]) == 1
        rows.append(row)
    return pd.DataFrame(rows)


def bands(picks):
    """The picks, by the band of their stated chance."""
    return {name: picks[picks.stated.between(*ends, inclusive="left")] for name, ends in _BANDS.items()}


def wrongly_settled(picks):
    return ((picks.stated >= SETTLED) & ~picks.is_right).mean()


def _print_table():
    picks = simulate(20_000)
    slices = {"all": picks}
    for name in ("pick_by", "arms", "clusters", "family", "success", "spread"):
        slices |= {f"{name} {value}": rows for value, rows in picks.groupby(name)}
    slices |= {f"{arms} equal arms": simulate(2000, arms=arms, spread=EQUAL) for arms in (2, 9)}
    print(f"| benchmarks | {' | '.join(_BANDS)} | 95% or more, and wrong |\n{'|---' * (len(_BANDS) + 2)}|")
    for name, rows in slices.items():
        cells = (f"{b.stated.mean():.0%} / {b.is_right.mean():.0%}" * (len(b) >= 50) for b in bands(rows).values())
        print(f"| {name} | {' | '.join(cells)} | {wrongly_settled(rows):.1%} |")
    followed = simulate(1000, follows_advice=True).is_then_settled.dropna()
    print(f"\nA new run of the advised size settled {followed.mean():.0%} of {len(followed):,} unsettled picks.")


if __name__ == "__main__":
    _print_table()
