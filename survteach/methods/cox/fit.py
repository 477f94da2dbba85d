"""A fitted Cox model: its tests, its predictions and its residuals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from survteach import display
from survteach.core.checks import Floats, Integers, check_cells, check_choice, index_of
from survteach.core.chi_squared import ChiSquaredTest, squared_distance, tabulate
from survteach.core.curves import SurvivalCurve
from survteach.core.curves.predictions import PrognosticIndex, RiskScore, SurvivalTime
from survteach.core.regression import Regression
from survteach.core.regression.design import as_table
from survteach.core.regression.leaks import same_within_risk_sets
from survteach.core.regression.newton import inverse
from survteach.core.steps import CumulativeHazard
from survteach.display.worked import Worked
from survteach.methods.cox.baseline import Baselines
from survteach.methods.cox.residuals import labelled_residuals, score_residuals
from survteach.methods.cox.ridge import refuse_shrunken
from survteach.methods.cox_curves import CoxCurves
from survteach.methods.partial_likelihood import PartialLikelihood


@dataclass(frozen=True, repr=False, eq=False)
class CoxFit(Regression):
    """A fitted Cox model, with ``coef``, ``std_error``, ``covariance`` and ``log_likelihood``.

    Predictions measure each covariate from its mean in the fitted data, ``centre``, so that
    η = βᵀ(x − x̄) and the baseline belongs to a subject with η = 0. That changes no curve and
    no ranking, and keeps exp(η) finite when a covariate is, say, a calendar year.
    """

    likelihood: PartialLikelihood
    ridge: float = 0
    _ratio = "hazard_ratio"

    @property
    def centre(self) -> "pd.Series[float]":
        """The mean of each term, x̄."""
        return pd.Series(self.likelihood.centre, index=self.coef.index, name="centre")

    @property
    def effective_df(self) -> float:
        """How many coefficients the fit is worth. A ridge penalty makes it fewer than all."""
        if not self.ridge:
            return super().effective_df
        return float(np.sum(self._covariance * self.likelihood(self._beta).information))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Tabulate each coefficient, its hazard ratio and, without ridge, an interval and test."""
        table = super().summary(level)
        return table.drop(columns="p_value") if self.ridge else table

    def wald_test(self, term: str | Sequence[str] | None = None) -> ChiSquaredTest:
        """Test that a term, or each of a list of terms, has no effect: βᵀV⁻¹β. By default, all."""
        refuse_shrunken(self, "A test of no effect")
        return super().wald_test(term)

    def tests(self) -> pd.DataFrame:
        """Test that every coefficient is zero, by ``likelihood_ratio``, ``wald`` and ``score``.

        A robust fit has ``wald`` and ``robust_score``: the other two assume independent rows.
        """
        at_zero = self.likelihood(np.zeros(len(self.coef)))
        wald = self.wald_test().statistic
        if self.is_robust:
            model = self.likelihood
            scores = score_residuals(model.risk(0 * self._beta), model.x, model.denominators)
            variance = self.outcome.weighting.robust_covariance(scores)
            robust_score = squared_distance(at_zero.score, variance)
            statistics = {"wald": wald, "robust_score": robust_score}
        else:
            statistics = {
                "likelihood_ratio": max(2 * (self.log_likelihood - at_zero.log_likelihood), 0),
                "wald": wald,
                "score": squared_distance(at_zero.score, at_zero.information),
            }
        return tabulate({name: (value, len(self.coef)) for name, value in statistics.items()})

    def plot(self, ax: display.Axes | None = None, **options: Any) -> display.Axes:
        """Draw the hazard ratios as a forest plot. Options go to ``plot.forest``."""
        return display.plot.forest(self, ax=ax, **options)

    def explain(self) -> Worked:
        """Set out the partial likelihood at the fitted coefficients."""
        return self.likelihood.explain(self.coef)

    def baseline_hazard(self, stratum: Any = None, centred: bool = True) -> CumulativeHazard:
        """Return the cumulative baseline hazard: Breslow's estimate, or Efron's variant of it.

        Parameters
        ----------
        stratum : optional
            Which stratum, if the model has strata.
        centred : bool
            True for a subject at ``centre``, as in R; False for one with every x equal to 0.
        """
        own = self._baselines.by_stratum[self._stratum_code(stratum)]
        shift = 0 if centred else float(self.centre @ self.coef + self.likelihood.offset_centre)
        if abs(shift) > 700:
            raise ValueError("x = 0 is too far from the data to have a baseline. Use centred=True.")
        return CumulativeHazard(own.times, own.values / np.exp(shift), own.end)

    def baseline_survival(self, stratum: Any = None) -> Any:
        """Return S₀ = exp(−H₀), the curve of a subject whose index is 0."""
        code = np.array(self._stratum_code(stratum))
        return CoxCurves(self._baselines, np.zeros(len(self.coef)), 0.0, code, "log-log", 0.95)

    def predict_index(self, new: pd.DataFrame) -> PrognosticIndex:
        """Return η, the log hazard ratio of each new row against a subject at ``centre``."""
        index = PrognosticIndex(self._x_and_eta(new)[1], index_of(new))
        return index._with(scope=None if self.strata is None else "strata")

    def predict_risk(self, new: pd.DataFrame) -> RiskScore:
        """Return η as a risk score. With strata it ranks subjects only within a stratum."""
        return self.predict_index(new).to_risk()

    def predict_survival(
        self, new: pd.DataFrame, interval: str = "log-log", level: float = 0.95
    ) -> Any:
        """Return S₀(t) ** exp(η) for each new row, its covariates held fixed from time 0.

        ``interval`` and ``level`` are as for ``kaplan_meier``. If effects change with time, as
        with ``x:C(period)``, each stretch of the curve has its own, and there are no intervals.
        """
        table = as_table(new)
        if self.clocks:
            return self._survival_by_the_clock(table).labelled(index_of(new))
        curves = CoxCurves(self._baselines, *self._rows(table), interval, level)
        return curves.labelled(index_of(new))

    def predict_time(self, new: pd.DataFrame) -> SurvivalTime:
        """Return the median of each new row's curve; infinite where it is not reached."""
        return SurvivalTime(self.predict_survival(new).median())

    def residuals(self, kind: str = "martingale") -> "pd.Series[float] | pd.DataFrame":
        """Return residuals, each for one subject. Only dfbeta is multiplied by ``weights``.

        Parameters
        ----------
        kind : {"martingale", "cox-snell", "deviance", "dfbeta", "schoenfeld", "scaled_schoenfeld"}
            For each row: Cox–Snell is its expected number of events, martingale is its events
            less those, deviance is that made more symmetric, and dfbeta is roughly β less what β
            would be without the row.
            For each event, in order of stratum and then time: Schoenfeld is its x less the
            risk-weighted mean in its risk set, s; scaled is β + events × I⁻¹s, whose mean at a
            time is roughly the coefficient at that time.
        """
        if kind in ("dfbeta", "scaled_schoenfeld"):
            refuse_shrunken(self, f"The {kind} residual")
        covariance = self._covariance
        if self.is_robust:
            covariance = inverse(self.likelihood(self._beta).information)
        return labelled_residuals(kind, self.likelihood, self.coef, covariance)

    @cached_property
    def clocks(self) -> tuple[str, ...]:
        """The columns that only tell the time, such as the period of split rows."""
        sets, design = self.likelihood.risk_sets, self.design
        if sets.outcome.entry is None:
            return ()
        rows = design.data.assign(_entry=sets.outcome.entry, _exit=sets.outcome.time)
        events = rows.iloc[sets.event_rows].groupby(sets.stratum[sets.event_sets])
        same = same_within_risk_sets(sets, [pd.factorize(rows[c])[0] for c in design.columns])
        shared = [*design.absorbed, *compress(design.columns, same)]
        clocks = [name for name in shared if (events[name].nunique() > 1).any()]
        for name in design.strata:  # strata that follow one another in time are periods too
            spans = rows.groupby(name, observed=True).agg({"_entry": "min", "_exit": "max"})
            first, last = spans.sort_values("_entry").to_numpy().T
            clocks += [name] * bool(len(spans) > 1 and (first[1:] == last[:-1]).all())
        return tuple(dict.fromkeys(clocks))

    @cached_property
    def _baselines(self) -> Baselines:
        return Baselines(self.likelihood, self._beta, self._covariance)

    def _x_and_eta(self, new: pd.DataFrame) -> tuple[Floats, Floats]:
        x = self.design.matrix(new)
        x -= self.likelihood.centre
        offset = self.design.offset(new) - self.likelihood.offset_centre
        return x, np.einsum("ij,j", x, self._beta) + offset

    def _rows(self, table: pd.DataFrame) -> tuple[Floats, Floats, Integers]:
        x, eta = self._x_and_eta(table)
        self._check_in_range(eta, table)
        return x, eta, self.design.stratum_codes(table, self.likelihood.risk_sets.strata)

    def _survival_by_the_clock(self, table: pd.DataFrame) -> SurvivalCurve:
        """Add up H = Σ dH₀ × exp(η), with the clocks set as they were at each event time."""
        sets, steps = self.likelihood.risk_sets, self._baselines.steps
        times, place = np.unique(sets.times, return_inverse=True)
        check_cells(len(table), len(times))
        one_event = sets.event_rows[np.unique(sets.event_sets, return_index=True)[1]]
        readings = self.design.data[list(self.clocks)].iloc[one_event]
        hazard, ends = np.zeros((len(table), len(times))), np.zeros(len(table))
        for own in readings.groupby(list(self.clocks), observed=True).indices.values():
            clocks = {name: readings[name].iloc[own[0]] for name in self.clocks}
            _, eta, codes = self._rows(table.assign(**clocks))
            rows, j = np.nonzero(codes[:, None] == sets.stratum[own])
            hazard[rows, place[own[j]]] = np.exp(eta[rows]) * steps[own[j]]
            ends = np.maximum(ends, sets.ends[codes])
        return SurvivalCurve(times, np.exp(-hazard.cumsum(axis=1)), ends, check=False)

    def _ratio_table(self, logs: "pd.Series[float]", error: Floats, level: float) -> pd.DataFrame:
        table = super()._ratio_table(logs, error, level)
        return table[["coef", "hazard_ratio"]] if self.ridge else table

    def _stratum_code(self, stratum: Any) -> int:
        strata = self.likelihood.risk_sets.strata
        check_choice(stratum, strata, "stratum")
        return strata.index(stratum)

    def _heading(self) -> str:
        strata = "" if self.strata is None else f", stratified by {self.strata}"
        errors = "; robust errors" * self.is_robust
        if (clusters := self.outcome.weighting.clusters) is not None and self.is_robust:
            errors += f" from {clusters.max() + 1:,} clusters"
        if self.ridge:
            errors += f"; ridge {self.ridge:g}, {self.effective_df:.3g} effective df, so no tests"
        if not self.outcome.weighting.is_weighted:  # or it would follow the scale of the weights
            errors = f"; log partial likelihood {self.log_likelihood:.2f}{errors}"
        ties = self.likelihood.ties.title()
        return f"Cox model from {self.outcome.counts()}{strata}; {ties} ties{errors}"
