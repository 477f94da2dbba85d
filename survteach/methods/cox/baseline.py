"""The baseline hazard of a Cox fit, and the variance of a predicted curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survteach.core.checks import Floats
from survteach.core.numerics.sums import running_total, tally
from survteach.core.regression.newton import inverse
from survteach.core.robust import running_variance
from survteach.core.steps import CumulativeHazard, count_up_to
from survteach.methods.cox.residuals import score_residuals
from survteach.methods.partial_likelihood import Denominators, PartialLikelihood


def baseline_steps(risk: Floats, denominators: Denominators) -> Floats:
    """The baseline hazard at each event time: the events, over the total exp(η) at risk."""
    return denominators.sum_by_time(1 / denominators.sum_at_risk(risk))


def hazard_variance(
    x: Floats, covariance: Floats, hazard: Floats, noise: Floats, drift: Floats
) -> Floats:
    """Var H(t | x) / exp(2η) = Σ d_j / total_j² + qᵀVq, with q = Σ (x − x̄_j) d_j / total_j.

    The first part is the baseline's own noise, and the second comes from not knowing β. Up to
    each time, ``hazard`` sums d / total, ``noise`` d / total², and ``drift`` x̄ d / total.
    """
    # q = x × hazard − drift is multiplied out, to need no subjects × times × terms array.
    xx = (x @ covariance * x).sum(axis=1, keepdims=True)
    xd = x @ covariance @ drift.T
    dd = (drift @ covariance * drift).sum(axis=1)
    return np.asarray(noise + xx * hazard**2 - 2 * xd * hazard + dd)


@dataclass(frozen=True, eq=False)
class Baselines:
    """The steps of a fit's baseline hazards, one stratum after another."""

    model: PartialLikelihood
    coef: Floats
    covariance: Floats

    @cached_property
    def steps(self) -> Floats:
        """The baseline hazard at each event time."""
        return baseline_steps(self.model.risk(self.coef), self.model.denominators)

    @cached_property
    def by_stratum(self) -> tuple[CumulativeHazard, ...]:
        """Each stratum's cumulative hazard."""
        sets = self.model.risk_sets
        return tuple(
            CumulativeHazard(sets.times[own], np.cumsum(self.steps[own]), end)
            for own, end in zip(self._own, sets.ends, strict=True)
        )

    def variance(self, times: Floats, code: int, x: Floats) -> Floats:
        """Return ``hazard_variance`` for subjects of one stratum."""
        baseline, own = self.by_stratum[code], self._own[code]
        places = count_up_to(baseline.times, times)
        noise, drift = (running_total(steps[own])[places] for steps in self._noise_and_drift)
        hazard, weighting = np.append(0, baseline.values)[places], self.model.risk_sets.weighting
        if not weighting.has_no_likelihood:
            return hazard_variance(x, self.covariance, hazard, noise, drift)
        noise, shared = (values[places] for values in self._robust_parts(own))
        cross: Floats = x @ shared.T * hazard - (drift * shared).sum(axis=1)
        return hazard_variance(x, self.covariance, hazard, noise, drift) + 2 * cross

    def _robust_parts(self, own: slice) -> tuple[Floats, Floats]:
        """The robust variance of one stratum's baseline at fixed β, and its covariance with β."""
        model, denominators, sets = self.model, self.model.denominators, self.model.risk_sets
        weighting, risk, rows = sets.weighting, model.risk(self.coef), sets.event_rows
        is_own = np.zeros(len(sets))
        is_own[own] = 1
        # A row's weight adds to the events at its own time, and to the total of its risk sets.
        drift = is_own * self._noise_and_drift[0]
        squares = is_own[denominators.sets] * denominators.powers
        squares /= denominators.sum_at_risk(risk) ** 2
        spared = sets.sum_while_at_risk(drift) - denominators.sum_while_at_risk(squares)  # by Efron
        jumps = (is_own * self.steps / sets.events)[sets.event_sets] + (risk * spared)[rows]
        noise = running_variance(sets, jumps, drift, risk)[own.start :]

        scores = score_residuals(risk, model.x, denominators)
        parts = weighting.independent_parts(scores @ inverse(model(self.coef).information))
        parts = parts if weighting.clusters is None else parts[weighting.clusters]
        pulls = parts.T * weighting.scale
        shared = tally(sets.event_sets, jumps * pulls[:, rows], len(sets))
        shared -= drift * sets.sum_at_risk(risk * pulls / weighting.total)
        return noise, running_total(shared.T[own])

    @cached_property
    def _noise_and_drift(self) -> tuple[Floats, Floats]:
        denominators, risk = self.model.denominators, self.model.risk(self.coef)
        total = denominators.sum_at_risk(risk)
        means = denominators.mean_at_risk(self.model.x, risk, total)
        return denominators.sum_by_time(1 / total**2), denominators.sum_by_time(means.T / total).T

    @cached_property
    def _own(self) -> list[slice]:
        risk_sets = self.model.risk_sets
        edges = np.searchsorted(risk_sets.stratum, np.arange(len(risk_sets.strata) + 1))
        return list(map(slice, edges[:-1], edges[1:]))
