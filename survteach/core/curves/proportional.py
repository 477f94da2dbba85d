"""Curves that share a baseline, stored without a subjects × times array."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from survteach.core.checks import Floats, Integers, as_amounts
from survteach.core.curves.survival import SurvivalCurve
from survteach.core.numerics.interpolation import interpolated
from survteach.core.numerics.ranks import grouped
from survteach.core.steps import CumulativeHazard, rectangles, value_at


class ProportionalCurves(SurvivalCurve):
    """The curves exp(−H₀(t) × ratio), where each subject takes the H₀ of their stratum.

    ``stratum`` and ``ratios`` have an entry for each subject, or are scalars for a single curve.
    """

    def __init__(
        self, baselines: tuple[CumulativeHazard, ...], stratum: Integers, ratios: Floats
    ) -> None:
        self.baselines, self.ratios = baselines, np.atleast_1d(ratios)
        self.stratum: Integers = np.atleast_1d(stratum)
        self._groups = [(baselines[code], rows) for code, rows in grouped(self.stratum)]
        ends = np.empty(len(self.ratios))
        for baseline, rows in self._groups:
            ends[rows] = baseline.end
        own = [baseline.times for baseline, _ in self._groups]
        times = own[0] if len(own) == 1 else np.unique(np.concatenate([[], *own]))
        super().__init__(times, np.empty((*np.shape(ratios), 0)), ends, check=False)

    def cumulative_at(self, times: Floats) -> Floats:
        """Return H = H₀ × ratio, known or not: the same times for all curves, or a row for each."""
        hazard = np.empty((len(self), times.shape[-1]))
        for baseline, rows in self._groups:
            own = times if times.ndim == 1 else times[rows]
            hazard[rows] = value_at(baseline.times, baseline.values, own, first=0)
        hazard *= self.ratios[:, None]
        return hazard

    def average(self, weights: ArrayLike | None = None) -> SurvivalCurve:
        """Return the mean of the curves at each time, up to where all of them are known."""
        shares = np.ones(len(self)) if weights is None else as_amounts(weights, "weights")
        if len(shares) != len(self) or not shares.any():
            raise ValueError(f"Give a weight for each of the {len(self)} curves, not all zero.")
        end, shares = self._ends[shares > 0].min(), shares / shares.sum()
        times = self.times[self.times <= end]
        falls = np.zeros(len(times))
        for baseline, rows in self._groups:
            is_known, own = baseline.times <= end, shares[rows]
            total = partial(_weighted_survival, self.ratios[rows], own)
            heights = interpolated(total, baseline.values[is_known, None], len(own))
            places = np.searchsorted(times, baseline.times[is_known])
            falls[places] -= np.diff(np.minimum.accumulate(np.append(own.sum(), heights)))
        return SurvivalCurve(times, 1 - np.cumsum(falls), end)

    def _survival(self, times: Floats) -> Floats:
        heights = self.cumulative_at(times)
        np.exp(np.negative(heights, out=heights), out=heights)
        return self._hide_unknown(heights, times, final=0)

    def _area(self, tau: float) -> Floats:
        def areas(baseline: CumulativeHazard, ratios: Floats) -> Floats:
            steps = baseline.times[baseline.times < tau]
            survival = np.exp(-ratios * baseline.values[: len(steps)])
            return np.asarray(rectangles(steps, survival, min(tau, baseline.end)).sum(axis=1))

        area = np.empty(len(self))
        for baseline, rows in self._groups:
            ratios = self.ratios[rows, None]
            area[rows] = interpolated(partial(areas, baseline), ratios, len(baseline.times))
        return area.clip(min=0)

    def _after(self, steps: Integers) -> Floats:
        return np.exp(-self.cumulative_at(np.append(-1, self.times)[steps]))

    def _minus_log(self, times: Floats) -> Floats:
        return self._hide_unknown(self.cumulative_at(times), times, final=np.inf)

    def _total_hazard(self, times: Floats) -> Floats:
        total = self.ratios.copy()  # the ratio comes out of the sum
        for baseline, rows in self._groups:
            total[rows] *= value_at(baseline.times, baseline.values, times, first=0).sum()
        return total

    def _first_time_below(self, height: float) -> Floats:
        first = np.empty(len(self))
        for baseline, rows in self._groups:
            steps = np.searchsorted(baseline.values, -np.log(height) / self.ratios[rows])
            first[rows] = np.append(baseline.times, np.inf)[steps]
        return first

    def _raised_to(self, ratios: Floats) -> SurvivalCurve:
        stratum = np.full(ratios.shape, self.stratum[0])
        return ProportionalCurves(self.baselines, stratum, self.ratios[0] * ratios)

    def _take(self, rows: Integers) -> Self:
        part = ProportionalCurves(self.baselines, self.stratum[rows], self.ratios[rows])
        return self._with(**vars(part))


def _weighted_survival(ratios: Floats, weights: Floats, hazards: Floats) -> Floats:
    """Σ weight × exp(−ratio × H₀), for each H₀ in a column."""
    return np.asarray(np.exp(-hazards * ratios) @ weights)
