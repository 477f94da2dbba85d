"""Cox's partial likelihood, with Breslow's and Efron's rules for tied events."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import Floats, check_choice, check_size, listing
from survteach.core.numerics.ranks import repeats
from survteach.core.numerics.sums import in_blocks, sum_of_squares, tally
from survteach.core.outcome import Outcome, weigh
from survteach.core.regression.design import Design, build_design
from survteach.core.regression.newton import Likelihood
from survteach.core.regression.safeguards import centred, refuse_no_events
from survteach.core.risk_sets import RiskSets
from survteach.core.tabular import Tabular
from survteach.display.worked import Worked
from survteach.display.working.cox import worked_partial_likelihood

MOST_TIED = 20_000_000


def cox_likelihood(
    beta: Floats, x: Floats, denominators: "Denominators", offset: Any = 0
) -> Likelihood:
    """The log partial likelihood at beta, with its score and information."""
    eta = x @ beta + offset
    risk = np.exp(eta)

    # For each denominator: the total risk in the risk set, and the risk-weighted mean of x there.
    total, power = denominators.sum_at_risk(risk), denominators.powers
    mean_x = denominators.mean_at_risk(x, risk, total)

    # For each row: the events it had, and those expected from its shares of the total risk.
    weights = denominators.risk_sets.weights
    observed = weights * denominators.risk_sets.is_event
    expected = weights * risk * denominators.sum_while_at_risk(power / total)

    # U = Σ (x − mean x) over the events, added up row by row. I = Σ Var(x) over the denominators,
    # where a variance is the mean of the squares minus the square of the mean.
    return Likelihood(
        log_likelihood=float(observed @ eta - power @ np.log(total)),
        score=(observed - expected) @ x,
        information=sum_of_squares(x, expected) - sum_of_squares(mean_x, power),
    )


class Denominators:
    """The denominators of the partial likelihood. Without ties, each is the sum over a risk set.

    With m tied events, Breslow's rule uses that sum m times. Efron's takes the events to leave
    one by one, in an unknown order, so its denominator number k = 0 … m − 1 is

        total − (k / m) × tied total.

    Attributes
    ----------
    sets : array
        The number of each denominator's risk set.
    powers : array
        How many events each stands for: 1 by Efron's rule, and all that are tied by Breslow's.
    """

    def __init__(self, risk_sets: RiskSets, ties: str) -> None:
        check_choice(ties, ("efron", "breslow"), "ties")
        m = np.ones(len(risk_sets))  # Breslow's rule takes the tied events as one, with a power
        if ties == "efron":
            m = tally(risk_sets.event_sets, risk_sets.weighting.counts[risk_sets.event_rows])
            check_size(m.sum(), MOST_TIED, "events for Efron's rule", "Pass ties='breslow'.")
        self.sets, k = repeats(m.astype(np.intp))  # m = 1, 2 gives the sets 0, 1, 1 and k = 0, 0, 1
        self.k_over_m = k / m[self.sets]
        self.powers = (risk_sets.events / m)[self.sets]
        self.risk_sets = risk_sets

    def sum_at_risk(self, values: Floats, within: float = 0) -> Floats:
        """Sum one value per row over those in each denominator."""
        total = self.risk_sets.sum_at_risk(values, within).take(self.sets, axis=-1)
        tied_total = self.risk_sets.sum_over_events(values).take(self.sets, axis=-1)
        return total - self.k_over_m * tied_total  # Efron's rule

    def mean_at_risk(self, x: Floats, risk: Floats, total: Floats) -> Floats:
        """The mean of x in each denominator, weighted by ``risk``, whose sum there is ``total``."""
        means = np.empty((x.shape[1], len(total)))
        harmless = 1e-8 * total.min() * np.abs(x[0])  # a rounding error that we can allow
        for some in in_blocks(x.shape[1], len(x)):
            sums = self.sum_at_risk(risk * x.T[some], min(harmless[some].tolist(), default=0))
            np.divide(sums, total, out=means[some])
        return means.T

    def sum_while_at_risk(self, values: Floats) -> Floats:
        """Sum one value per denominator over the denominators that each row is in."""
        risk_sets = self.risk_sets
        total = risk_sets.sum_while_at_risk(tally(self.sets, values))
        spared = tally(self.sets, self.k_over_m * values)  # k / m of a tied event had left
        total[risk_sets.event_rows] -= spared[risk_sets.event_sets]
        return total

    def sum_by_time(self, values: Floats) -> Floats:
        """Sum one value per denominator, times its power, at each event time."""
        return tally(self.sets, self.powers * values, len(self.risk_sets))


def partial_likelihood(
    y: Outcome,
    data: pd.DataFrame,
    formula: str | None = None,
    ties: str = "efron",
    strata: Any = None,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    robust: bool | None = None,
) -> "PartialLikelihood":
    """Return the function of β that ``cox`` maximises. The arguments are those of ``cox``.

    Without ties it is ℓ(β) = Σ (η_i − log Σ exp η_k), with i running over the events and k over
    the risk set of i.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> y = st.Outcome.parse("1, 2, 3+")
    >>> likelihood = st.partial_likelihood(y, pd.DataFrame({"x": [1, 0, 1]}))
    >>> round(float(np.exp(likelihood(np.log(2)).log_likelihood)), 4)  # 2/5 × 1/3
    0.1333
    """
    design, x = build_design(weigh(y, counts, weights, robust), data, formula, strata, True)
    return PartialLikelihood(design, x, RiskSets(design.outcome, strata=design.row_strata), ties)


class PartialLikelihood(Tabular):
    """The partial likelihood of a data set. Call it with any β, or ask it to ``explain`` one."""

    def __init__(self, design: Design, x: Floats, risk_sets: RiskSets, ties: str) -> None:
        refuse_no_events(risk_sets.events)
        self.design, self.risk_sets, self.ties = design, risk_sets, ties
        self.denominators = Denominators(risk_sets, ties)
        self.x, self.centre, self.unit = centred(x, risk_sets.weights, design.terms)
        offset = design.offset()
        self.offset_centre = np.average(offset, weights=risk_sets.weights) if np.ndim(offset) else 0
        self.offset = offset - self.offset_centre

    def __call__(self, beta: ArrayLike) -> Likelihood:
        """Return the ``log_likelihood``, ``score`` and ``information`` at β."""
        return cox_likelihood(self._as_beta(beta), self.x, self.denominators, self.offset)

    def risk(self, beta: ArrayLike) -> Floats:
        """Return exp(η) for each row, with the covariates measured from their means."""
        return np.asarray(np.exp(self.x @ self._as_beta(beta) + self.offset))

    def explain(self, beta: ArrayLike) -> Worked:
        """Set out the partial likelihood at β, one factor for each event time."""
        own = self.denominators
        x = pd.DataFrame(self.design.matrix(self.design.data), columns=self.design.terms)
        return worked_partial_likelihood(
            *(self.risk_sets, x, self._as_beta(beta), self.offset + self.offset_centre, self.ties),
            lambda risk: (own.sets, own.sum_at_risk(risk), own.powers),
        )

    def _as_beta(self, beta: ArrayLike) -> Floats:
        terms = self.design.terms
        if isinstance(beta, pd.Series):
            beta = beta.reindex(terms)
        coef = np.atleast_1d(np.asarray(beta, dtype=float))
        if coef.shape != (len(terms),) or not np.isfinite(coef).all():
            raise ValueError(f"beta needs one finite number for each of {listing(terms, 12)}.")
        if np.abs(self.x @ coef).max() > 700:
            raise ValueError("beta is so large that exp(η) overflows. Try values nearer to zero.")
        return coef

    def _heading(self) -> str:
        counts = self.risk_sets.outcome.counts()
        return f"Partial likelihood of {listing(self.design.terms)}, from {counts}"
