"""A run's policies with their intervals, and the choice among them, as docs/policies.md describes it.

The clusters are dealt into folds. Each fold is scored under the policy that did best on the others, so no choice is
ever scored on the tasks that made it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from exectax.statistics.estimates import ALPHA, MIN_CLUSTERS, Floats, divide, quotient
from exectax.statistics.handovers import Episodes, Flags, Outcomes, Policy, ceiling, outcomes_of, usable_policies
from exectax.statistics.intervals import Indices, Timings, mean, percentile, share
from exectax.statistics.mixes import gain_over_mixes, least_gain_over_mixes
from exectax.statistics.stopping import stopped_alpha

Row = dict[str, Any]

FOLDS = 5
_MOST_GROUPS = 500
_MISSED_NEEDS = 10
"""More than any gain, so that a policy that misses the needs is chosen only if all do."""


@dataclass(frozen=True)
class Needs:
    min_success_rate: float | None = None
    max_silent_failure_rate: float | None = None
    max_p95_latency_s: float | None = None
    barred_arms: frozenset[int] = frozenset()
    """Those that are not shown to meet a need which a second arm can't make up for, such as the one on tax."""


@dataclass(frozen=True)
class _Candidate:
    policy: Policy
    merits: Floats
    """Without each fold in turn, and last with them all."""
    meets_needs: bool


class PolicyStudy:
    """`cluster` numbers each trial's cluster, from 0 and in rising order. `stopped` has the arms stopped early."""

    def __init__(self, episodes: Episodes, cluster: Indices, needs: Needs, stopped: Collection[int] = ()) -> None:
        self._episodes, self._needs = episodes, needs
        self._cluster_starts = np.flatnonzero(np.diff(cluster, prepend=-1))
        # Many clusters give nearly the same intervals when they are merged into groups, in far less time.
        # They are dealt in turn, so that an arm which ran only a few neighbouring clusters keeps those apart.
        self._group = cluster % _MOST_GROUPS
        self._in_group_order = np.argsort(self._group, kind="stable")
        self._starts = np.flatnonzero(np.diff(self._group[self._in_group_order], prepend=-1))
        self._fold = self._group % FOLDS
        self._is_training: Flags = self._fold != np.arange(FOLDS + 1)[:, None]
        # A policy must beat an arm of unknown cost whatever that cost is, so as a rival the arm is free.
        success = episodes["is_success"]
        self._rivals = np.nan_to_num([~np.isnan(success), success, episodes["cost_usd"] * ~np.isnan(success)])
        self._folds = [np.flatnonzero(self._fold == fold) for fold in range(FOLDS)]
        self._rivals_by_fold = [self._rivals.take(trials, -1) for trials in self._folds]
        self._alphas = np.full(len(success), ALPHA)
        for arm in stopped:
            self._alphas[arm] = stopped_alpha(len(np.unique(cluster[~np.isnan(success[arm])])))

    def rows(self) -> Iterator[Row]:
        """The rows of the mart `policies`, with each arm as its number."""
        finalists: list[_Candidate] = []
        for first, then in permutations(range(len(self._episodes["is_success"])), 2):
            fixed = usable_policies(self._episodes, first, then)
            policies = [*fixed, ceiling(self._episodes, first, then)]
            labels = [_label(policy, "fixed" if policy in fixed else "ceiling") for policy in policies]
            outcomes = outcomes_of(self._episodes, policies)
            gains = self._gains(outcomes)
            if candidates := self._candidates(fixed, outcomes, gains):
                choices = _best(candidates)
                finalists += choices
                label, held_out = self._held_out(choices, "tuned")
                labels.append(label)
                outcomes = {name: np.concatenate([values, held_out[name]]) for name, values in outcomes.items()}
                gains = np.concatenate([gains, self._gains(held_out)])
            yield from self._with_figures(labels, outcomes, gains, self._alphas[[first, then]].min())
        if finalists:
            yield self._chosen(_best(finalists))

    def _candidates(self, fixed: Sequence[Policy], outcomes: Outcomes, gains: Floats) -> list[_Candidate]:
        is_paired = outcomes["paired_episodes"][0]
        if not fixed or np.count_nonzero(self._by_group(is_paired)) < MIN_CLUSTERS:
            return []
        # A pair that shares few trials has more room for luck: up to two standard errors of a rate.
        luck = divide(1, np.sqrt((self._is_training * is_paired).sum(1)))
        meets_needs = np.array([self._meets_needs(outcomes, trials) for trials in self._is_training]).T
        meets_needs &= self._needs.barred_arms.isdisjoint((fixed[0].first, fixed[0].then))
        merits = np.nan_to_num(gains - luck - _MISSED_NEEDS * ~meets_needs, nan=-np.inf)
        candidates = map(_Candidate, fixed, merits, meets_needs[:, -1])
        return [candidate for candidate in candidates if np.isfinite(candidate.merits[-1])]

    def _held_out(self, choices: Sequence[_Candidate], kind: str) -> tuple[Row, Outcomes]:
        """Each trial under its fold's choice, with the label of the choice that all the folds make together."""
        *by_fold, overall = (choice.policy for choice in choices)
        trials = np.arange(len(self._fold))
        outcomes = {name: each[self._fold, trials][None] for name, each in outcomes_of(self._episodes, by_fold).items()}
        return _label(overall, kind) | {"agreeing_folds": by_fold.count(overall)}, outcomes

    def _chosen(self, choices: Sequence[_Candidate]) -> Row:
        label, outcomes = self._held_out(choices, "chosen")
        alpha = min(self._alphas[[choice.policy.first, choice.policy.then]].min() for choice in choices)
        (row,) = self._with_figures([label], outcomes, self._gains(outcomes), alpha)
        shared, success, cost_usd = self._rivals * outcomes["paired_episodes"]
        gaps = (outcomes["successes"] * shared - success, outcomes["cost_usd"] * shared - cost_usd, shared)
        success_gaps, cost_gaps, trials = map(self._by_group, gaps)
        least = least_gain_over_mixes(success_gaps, cost_gaps, trials, np.minimum(self._alphas, alpha))
        # Folds that start with different arms can by luck cost less than any arm, which leaves no gain to measure.
        least = float(np.clip(least, -1, np.nan_to_num(row["gain_over_mix"])))
        if np.isnan(least):
            verdict = "too_few"
        elif least <= 0:
            verdict = "not_shown"
        elif choices[-1].meets_needs and self._meets_needs(outcomes, self._is_training[-1])[0]:
            verdict = "recommended"
        else:
            verdict = "misses_needs"
        return row | {"least_gain_over_mix": least, "verdict": verdict}

    def _gains(self, outcomes: Outcomes) -> Floats:
        """Each policy's gain without each fold, and last with them all. The policies have the same paired trials."""
        ours = np.array([outcomes["successes"], outcomes["cost_usd"]])
        gaps, shared = [], []
        # Not matrix products, whose threads make this several times slower on a busy machine.
        for trials, rivals in zip(self._folds, self._rivals_by_fold, strict=True):
            theirs = np.einsum("sat,t->sa", rivals, outcomes["paired_episodes"][0, trials])
            gaps.append(np.einsum("spt,at->spa", ours.take(trials, -1), rivals[0]) - theirs[1:, None])
            shared.append(theirs[0])
        is_used = 1 - np.eye(FOLDS + 1, FOLDS)
        return gain_over_mixes(*divide(np.einsum("uf,fspa->spua", is_used, gaps), is_used @ shared))

    def _meets_needs(self, outcomes: Outcomes, trials: Flags) -> Flags:
        """Whether each policy is known to meet the needs on those trials."""
        needs, counted = self._needs, trials & (outcomes["paired_episodes"][0] > 0)
        is_met = np.full(len(outcomes["successes"]), counted.any())
        if not counted.any():
            return is_met
        if needs.min_success_rate is not None:
            is_met &= outcomes["successes"][:, counted].mean(1) >= needs.min_success_rate
        if needs.max_silent_failure_rate is not None:
            is_met &= outcomes["silent_failures"][:, counted].mean(1) <= needs.max_silent_failure_rate
        if needs.max_p95_latency_s is not None:
            is_met &= np.quantile(outcomes["duration_ms"][:, counted], 0.95, axis=1) / 1000 <= needs.max_p95_latency_s
        return is_met

    def _with_figures(self, labels: Sequence[Row], outcomes: Outcomes, gains: Floats, alpha: float) -> Iterator[Row]:
        paired, solved, spent = (self._by_group(outcomes[n]) for n in ("paired_episodes", "successes", "cost_usd"))
        success, cost = share(solved, paired, alpha), mean(spent, paired, alpha)
        estimates = {
            "success_rate": success,
            "cost_per_task_usd": cost,
            "cost_per_success_usd": quotient(cost, success),
        }
        figures = {name: values.sum(1) for name, values in outcomes.items()}
        # Leaving out the untimed trials could leave out just those that were handed over.
        is_timed = ~np.isnan(figures.pop("duration_ms"))
        if is_timed.any():
            times = np.where(is_timed[:, None] & (outcomes["paired_episodes"] > 0), outcomes["duration_ms"], np.nan)
            timings = Timings(times, self._group, len(self._starts))
            estimates |= {f"episode_p{level}_ms": percentile(timings, level / 100, alpha) for level in (50, 95)}
        for metric, estimate in estimates.items():
            figures |= {metric: estimate.value, f"{metric}_ci_low": estimate.low, f"{metric}_ci_high": estimate.high}
        figures |= {
            "unpaired_episodes": len(self._group) - figures["paired_episodes"],
            "clusters": np.maximum.reduceat(outcomes["paired_episodes"], self._cluster_starts, axis=1).sum(1),
            "gain_over_mix": gains[:, -1],
        }
        for place, label in enumerate(labels):
            yield label | {name: float(values[place]) for name, values in figures.items()}

    def _by_group(self, values: Floats) -> Floats:
        return np.add.reduceat(values.take(self._in_group_order, -1), self._starts, axis=-1)


def _best(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """The best without each fold, and last with them all. A tie goes to the first."""
    return [candidates[place] for place in np.argmax([candidate.merits for candidate in candidates], axis=0)]


def _label(policy: Policy, kind: str) -> Row:
    rule = {"signal": policy.signal, "threshold": policy.threshold}
    return {"arm": policy.first, "then_arm": policy.then, "kind": kind} | rule
