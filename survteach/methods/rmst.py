"""Restricted mean survival time, for one group and between two."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach import display
from survteach.core.checks import Floats, as_positive, check_choice
from survteach.core.chi_squared import p_value, squared_distance
from survteach.core.estimate import Estimate, tabulate_estimates
from survteach.core.outcome import Outcome, weigh
from survteach.core.robust import curve_influence, robust_variance
from survteach.core.steps import area_after, rectangles
from survteach.core.tabular import Tabular, p_text
from survteach.display.worked import Worked
from survteach.display.working.curves import worked_difference, worked_rmst
from survteach.methods.kaplan_meier import KaplanMeier, kaplan_meier


def area_variance(area_after: Floats, at_risk: Floats, events: Floats) -> float:
    """Var RMST ≈ Σ A_j² d_j / (n_j (n_j − d_j)), where A_j is the area from t_j to τ."""
    alive = at_risk > events  # once nobody is left, there is no area to be unsure of
    a, n, d = area_after[alive], at_risk[alive], events[alive]
    return float(np.sum(a**2 * d / (n * (n - d))))


def rmst(
    y: Outcome,
    tau: float,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    robust: bool | None = None,
    cluster: Any = None,
    start: float | None = None,
    level: float = 0.95,
) -> "RestrictedMean":
    """Estimate E[min(T, τ)] as the area under the Kaplan–Meier curve from 0 to τ.

    Parameters
    ----------
    y : Outcome
    tau : float
        The horizon. It may lie past the last time only if the curve has reached 0.
    counts, weights, robust, cluster, start, level
        As for ``kaplan_meier``.

    Examples
    --------
    >>> st.rmst(st.Outcome.parse("3, 5+, 7, 7, 12+"), 10)
    7 (95% interval 4.829 to 9.171; standard error 1.108)
    """
    y = weigh(y, counts, weights, robust, cluster)
    km = kaplan_meier(y, start=start, level=level)
    km.check_known(tau := as_positive(tau, "tau"), "tau")
    areas = rectangles(km.times, km.values, tau)
    after, n, d = area_after(areas), km.risk_sets.at_risk, km.risk_sets.events
    variance = area_variance(after, n, d)
    if km.risk_sets.weighting.is_robust:
        variance = robust_variance(km.risk_sets, km.risk_sets.per_survivor(after * n))[-1]
    estimate = Estimate.normal(float(areas.sum()), float(np.sqrt(variance)), level)
    return RestrictedMean(**asdict(estimate), tau=tau, curve=km)


def compare_rmst(
    y: Outcome,
    groups: ArrayLike,
    tau: float,
    reference: Any = None,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    robust: bool | None = None,
    cluster: Any = None,
    start: float | None = None,
    level: float = 0.95,
) -> "RMSTComparison":
    """Compare the restricted means of groups with a reference, by difference and by ratio.

    Parameters
    ----------
    y, tau, counts, weights, robust, cluster, start, level
        As for ``rmst``.
    groups : list, array or Series
        A label for each row.
    reference : optional
        The label to compare against; by default, the first in sorted order.

    Examples
    --------
    >>> st.compare_rmst(st.Outcome.parse("2, 6, 4, 8+"), ["a", "a", "b", "b"], 8).difference.value
    2.0
    """
    y, tau = weigh(y, counts, weights, robust, cluster), as_positive(tau, "tau")
    found = y.by_group(groups, lambda rows: (rows, rmst(y[rows], tau, start=start, level=level)))
    if len(found) < 2:
        raise ValueError("groups has only one label, and a comparison needs at least two groups.")
    if reference is not None:
        check_choice(reference, found, "reference")
    means = {label: found[label][1] for label in sorted(found, key=lambda k: k != reference)}
    covariance = np.diag([mean.std_error**2 for mean in means.values()])
    if y.weighting.is_clustered:  # a cluster may have rows in several groups
        influence = np.zeros((len(y), len(means)))
        for column, (label, mean) in zip(influence.T, means.items(), strict=True):
            after = area_after(rectangles(mean.curve.times, mean.curve.values, tau))
            column[found[label][0]] = curve_influence(mean.curve.risk_sets, after)
        covariance = y.weighting.robust_covariance(influence)
    return RMSTComparison(tau, means, covariance)


@dataclass(frozen=True, repr=False, kw_only=True)
class RestrictedMean(Estimate):
    """An ``Estimate`` of the area under ``curve`` up to ``tau``."""

    tau: float
    curve: KaplanMeier

    @property
    def time_lost(self) -> Estimate:
        """The area above the curve, τ − RMST."""
        return Estimate.normal(self.tau - self.value, self.std_error, self.level)

    def plot(self, ax: display.Axes | None = None, **options: Any) -> display.Axes:
        """Shade the area. Options go to ``plot.rmst``."""
        return display.plot.rmst(self.curve, self.tau, ax=ax, **options)

    def explain(self) -> Worked:
        """Set out the calculation step by step."""
        return worked_rmst(self, self.curve, self.tau)

    def _heading(self) -> str:
        return super()._heading() + ", weighted" * self.curve.risk_sets.is_weighted


@dataclass(frozen=True, repr=False, eq=False)
class RMSTComparison(Tabular):
    """The restricted means of some groups, the reference first."""

    tau: float
    _groups: dict[Any, RestrictedMean]
    _covariance: Floats

    @property
    def groups(self) -> dict[Any, RestrictedMean]:
        """Each group's restricted mean, by label."""
        return dict(self._groups)

    @property
    def difference(self) -> Estimate:
        """With two groups, the other's restricted mean minus the reference's."""
        return self._contrasts(self._the_other())[0]

    @property
    def ratio(self) -> Estimate:
        """With two groups, the other's restricted mean over the reference's."""
        return self._contrasts(self._the_other())[1]

    @property
    def p_value(self) -> float:
        """For the Wald test that all are equal. With no events before τ there is no test."""
        gaps = np.diff(np.eye(len(self._groups)), axis=0)
        values = gaps @ [mean.value for mean in self._groups.values()]
        spread = gaps @ self._covariance @ gaps.T
        if np.linalg.matrix_rank(spread) < len(gaps):
            return np.nan
        return float(p_value(squared_distance(values, spread), len(gaps)))

    def summary(self) -> pd.DataFrame:
        """Tabulate each group's restricted mean, then the differences, then the ratios."""
        first, *others = self._groups
        rows: list[tuple[str, Estimate]] = [(f"{k}", mean) for k, mean in self._groups.items()]
        for kind, sign in enumerate("−/"):
            for i, label in enumerate(others, 1):
                rows.append((f"{label} {sign} {first}", self._contrasts(i)[kind]))
        return tabulate_estimates(rows)

    def plot(self, ax: display.Axes | None = None, **options: Any) -> display.Axes:
        """Shade the area between the two curves. Options go to ``plot.rmst``."""
        curves = {label: mean.curve for label, mean in self.groups.items()}
        return display.plot.rmst(curves, self.tau, ax=ax, **options)

    def explain(self) -> Worked:
        """Set out the calculation step by step."""
        differences = [self._contrasts(i)[0] for i in range(1, len(self._groups))]
        return worked_difference(self.groups, differences)

    @np.errstate(all="ignore")  # a restricted mean can be 0
    def _contrasts(self, other: int) -> tuple[Estimate, Estimate]:
        means, signs = list(self._groups.values()), np.array([-1, 1])
        values = np.array([means[0].value, means[other].value])
        covariance = self._covariance[np.ix_([0, other], [0, other])]
        error, log_error = (float(np.sqrt(g @ covariance @ g)) for g in (signs, signs / values))
        difference = Estimate.normal(float(signs @ values), error, means[0].level)
        return difference, Estimate.log_normal(values[1] / values[0], log_error, means[0].level)

    def _the_other(self) -> int:
        if len(self._groups) > 2:
            raise AttributeError("There are more than two groups. See summary() for each contrast.")
        return 1

    def _heading(self) -> str:
        weighted = ", weighted" * next(iter(self.groups.values())).curve.risk_sets.is_weighted
        test = f"{p_text(self.p_value, 2)} for no difference"
        return f"Restricted mean survival time up to {self.tau:g}{weighted}; {test}"
