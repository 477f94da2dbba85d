"""Fine and Gray's model of one cause's cumulative incidence, as a weighted Cox fit."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach import display
from survteach.core.checks import Flags, Floats, Integers, index_of, matching_index
from survteach.core.curves import SurvivalCurve
from survteach.core.curves.predictions import RiskScore
from survteach.core.numerics.sums import tally, total_from_the_end
from survteach.core.outcome import Outcome, weigh
from survteach.core.outcome.right_censored import check_followed_from_zero
from survteach.core.regression import Regression
from survteach.core.regression.design import build_design
from survteach.core.regression.newton import inverse
from survteach.core.risk_sets import RiskSets
from survteach.core.states import StateCurve
from survteach.core.states.transitions import is_cause
from survteach.core.steps import value_before
from survteach.methods.cox import CoxFit
from survteach.methods.cox.model import find_maximum, sandwich
from survteach.methods.measures.censoring import censoring_curve
from survteach.methods.partial_likelihood import PartialLikelihood

_NOT_TAKEN = (
    "fine_gray needs a formula, and takes counts= but not strata, weights or an offset. For those, "
    "fit st.cox to each cause, and pass the fits to st.absolute_risk."
)


class LingeringRiskSets(RiskSets):
    """Risk sets in which a subject with a competing event at Y stays, weighted G(t−) / G(Y−).

    That is the chance that they would still be under observation. It is a factor for the time
    over a factor for the subject, so no subject needs more than one row.
    """

    def __init__(self, y: Outcome, is_own: Flags) -> None:
        super().__init__(y.with_event(is_own))
        censoring = censoring_curve(y)
        uncensored = partial(value_before, censoring.times, censoring.values)
        self._of_time = uncensored(self.times)
        self._of_row = (y.event & ~is_own) / uncensored(y.time)

    def sum_at_risk(self, values: ArrayLike, within: float = 0) -> Floats:
        """Sum one value per row over those at risk, and those who linger."""
        lingering = self._of_row * self._weighted(values)
        gone: Floats = tally(self._stop, lingering, len(self) + 1).cumsum(axis=-1)[..., :-1]
        return super().sum_at_risk(values) + self._of_time * gone

    def sum_while_at_risk(self, values: Floats) -> Floats:
        """Sum one value per event time over the times at which each row was there."""
        later = total_from_the_end(np.append(self._of_time * values, 0))
        return super().sum_while_at_risk(values) + self._of_row * later[self._stop]


def _incidence(curves: SurvivalCurve, rows: Integers, times: Floats) -> Floats:
    return np.asarray(-np.expm1(-curves[rows].cumulative_hazard(times)))


def _time_lost(curves: SurvivalCurve, rows: Integers, tau: float) -> Floats:
    return np.asarray(tau - curves[rows].rmst(tau)).clip(min=0)


def fine_gray(
    y: Outcome,
    cause: ArrayLike,
    label: Any,
    data: pd.DataFrame,
    formula: str,
    ties: str = "efron",
    *,
    strata: None = None,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    robust: bool | None = None,
    cluster: Any = None,
) -> "FineGrayFit":
    """Fit 1 − F(t | x) = (1 − F₀(t)) ** exp(βᵀx) to the cumulative incidence of one cause.

    It is a Cox fit in which those who had a competing event stay in the risk sets, weighted by
    their chance of being still uncensored. Censoring is taken to be independent of the
    covariates. The errors are clustered by subject and treat the weights as known, as with
    R's ``finegray`` and ``coxph``; ``cmprsk::crr`` adds a small term for estimating them.

    Parameters
    ----------
    y, cause
        As for ``aalen_johansen``, with one row for each subject and no delayed entry.
    label
        The cause to model.
    data, formula, ties, counts, cluster
        As for ``cox``.
    strata, weights
        Refused, since each would call for other censoring weights. Errors are always ``robust``.

    Examples
    --------
    >>> pbc = st.datasets.load("pbc")
    >>> y = st.Outcome(pbc["time"], pbc["status"] > 0)
    >>> st.fine_gray(y, pbc["status"], 2, pbc, "age").predict_incidence(pbc[:3])([999, 2000]).shape
    (3, 2)
    """
    check_followed_from_zero(y, "The Fine–Gray model")
    if strata is not None or weights is not None or formula is None:
        raise ValueError(_NOT_TAKEN)
    y = weigh(y, counts, None, robust=True)
    is_own = is_cause(y, cause, label)[y.weighting.total > 0]
    matching_index(cause, "cause", len(y), index_of(data))
    design, x = build_design(y, data, formula, None, in_risk_sets=True, cluster=cluster)
    if design.strata or design.has_offset:
        raise ValueError(_NOT_TAKEN)
    model = PartialLikelihood(design, x, LingeringRiskSets(design.outcome, is_own), ties)
    beta, top = find_maximum(model)
    found = design, beta, sandwich(model, beta, inverse(top.information)), top.log_likelihood
    return FineGrayFit(*found, label, CoxFit(*found, model))


@dataclass(frozen=True, repr=False, eq=False)
class FineGrayFit(Regression):
    """A fitted Fine–Gray model, with ``coef``, and a ``std_error`` that is robust by subject."""

    label: Any
    _weighted: CoxFit
    _ratio = "subhazard_ratio"

    @property
    def is_event(self) -> Any:
        return self._weighted.likelihood.risk_sets.is_event

    def plot(self, ax: display.Axes | None = None, **options: Any) -> display.Axes:
        """Draw the ratios as a forest plot. Options go to ``plot.forest``."""
        return display.plot.forest(self, ax=ax, **options)

    def predict_risk(self, new: pd.DataFrame) -> RiskScore:
        """Return η, which ranks the new rows by their incidence of this cause at every time."""
        return self._weighted.predict_risk(new)._with(scope="cause")

    def predict_incidence(self, new: pd.DataFrame) -> StateCurve:
        """Return F(t | x) = 1 − exp(−H₀(t) exp(η)) for each new row, with no standard errors."""
        curves = self._weighted.predict_survival(new)
        read, areas = partial(_incidence, curves), partial(_time_lost, curves)
        end, everyone = self.outcome.time.max(), np.arange(len(curves))
        return StateCurve(curves.times, end, read, everyone, areas=areas, index=curves.index)

    def _heading(self) -> str:
        own = int(self._weighted.likelihood.risk_sets.events.sum())
        return (
            f"Fine–Gray model of {self.label} from {self.outcome.counts()}, {own:,} of this cause; "
            f"{self._weighted.likelihood.ties.title()} ties; robust errors"
        )
