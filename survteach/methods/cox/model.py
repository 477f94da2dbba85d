"""Fitting the Cox proportional hazards model."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import Floats
from survteach.core.numerics.sums import on_one_thread
from survteach.core.outcome import Outcome, weigh
from survteach.core.regression.design import build_design
from survteach.core.regression.newton import Likelihood, Objective, inverse, maximise
from survteach.core.regression.safeguards import blaming_outliers, head_start, refuse_collinear
from survteach.core.risk_sets import RiskSets
from survteach.methods.cox.fit import CoxFit
from survteach.methods.cox.frailty import fit_frailty
from survteach.methods.cox.residuals import cox_snell_residuals, score_residuals
from survteach.methods.cox.ridge import penalised, ridge_penalty
from survteach.methods.partial_likelihood import Denominators, PartialLikelihood, cox_likelihood


def cox(
    y: Outcome,
    data: pd.DataFrame,
    formula: str | None = None,
    ties: str = "efron",
    strata: Any = None,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    robust: bool | None = None,
    cluster: Any = None,
    frailty: Any = None,
    ridge: float = 0,
) -> CoxFit:
    """Fit h(t | x) = h₀(t) exp(βᵀx) by maximising the partial likelihood.

    Parameters
    ----------
    y : Outcome
        With entry times, each row is at risk on (entry, time].
    data : DataFrame
        The covariates, one row for each row of ``y``.
    formula : str, optional
        Such as ``"age + C(stage) + age:sex + log(size)"``. Text columns are categories, and
        ``ns(age, 3)`` is a natural spline. A category is compared with its first level in sorted
        order; to choose another, write ``C(arm, reference='placebo')``. By default, every column
        but strata and cluster. ``offset(x)`` has its coefficient fixed at 1, and ``"1"`` is the
        model with no covariates.
    ties : {"efron", "breslow"}
        The rule for events at the same time.
    strata : column, optional
        A column's name or its values, or a list of several to cross. Each stratum has its own
        baseline hazard.
    counts, weights
        As for ``kaplan_meier``.
    robust : bool, optional
        Use the sandwich covariance DᵀD, where D holds each subject's dfbeta residuals. It is
        always used with ``weights`` or ``cluster``.
    cluster : column, optional
        A column that marks rows which may be dependent, such as those of one patient. Their
        dfbeta residuals are summed first. At least 10 are needed, and with fewer than about 50
        the errors are still too small. Rows split by the library are clustered by subject.
    frailty : column, optional
        Rows that share a label share a random factor in their hazard, which has a gamma
        distribution with mean 1. The result is then a ``FrailtyFit``.
    ridge : float
        α in the penalty ½ α Σ (s_j β_j)², where s_j is term j's standard deviation over the
        subjects: R's ``ridge(..., theta=α)``. ``coef`` stays in the data's units, and
        ``log_likelihood`` leaves the penalty out. Tests are refused. As in R, ``covariance`` is
        the inverse of the penalised information, so errors and bands are Bayesian ones, for a
        prior s_j β_j ~ N(0, 1 / α). They are not confidence intervals.

    Examples
    --------
    >>> lung = st.datasets.load("lung")
    >>> y = st.Outcome(lung["time"], lung["status"] == 2)
    >>> st.cox(y, lung, "age + sex").coef.round(4).to_dict()
    {'age': 0.017, 'sex': -0.5132}
    """
    y = weigh(y, counts, weights, robust)
    design, x = build_design(y, data, formula, strata, True, cluster=cluster, shared=frailty)
    risk_sets = RiskSets(design.outcome, strata=design.row_strata)
    likelihood = PartialLikelihood(design, x, risk_sets, ties)

    beta, top = find_maximum(likelihood, ridge)
    if frailty is not None:
        return fit_frailty(likelihood, beta, top, ridge)

    covariance = inverse(top.information)
    if risk_sets.weighting.is_robust:
        covariance = sandwich(likelihood, beta, covariance)
    return CoxFit(design, beta, covariance, top.log_likelihood, likelihood, ridge)


def find_maximum(model: PartialLikelihood, ridge: float = 0) -> tuple[Floats, Likelihood]:
    """Climb from β = 0 by Newton's method; return the best β, and the likelihood there."""
    x, sets, terms = model.x, model.risk_sets, model.design.terms
    zero, penalty = np.zeros(len(terms)), ridge_penalty(ridge, x, sets.weighting)
    plain = partial(cox_likelihood, x=x, denominators=model.denominators, offset=model.offset)
    objective: Objective = partial(penalised, plain, penalty) if ridge else plain

    with on_one_thread(x.size), blaming_outliers(x, terms):
        short_cuts = partial(_of_some_rows, model, penalty), partial(_score, model, penalty)
        guess, there = head_start(objective, zero, model.unit, len(x), *short_cuts)
        refuse_collinear(there.information, x, sets.weights, terms)
        beta, top = maximise(objective, guess, there, model.unit, terms)
    return beta, top._replace(log_likelihood=top.log_likelihood + float(penalty @ beta**2) / 2)


def sandwich(model: PartialLikelihood, beta: Floats, covariance: Floats) -> Floats:
    """The robust covariance DᵀD, where D holds each subject's or cluster's pull on β."""
    dfbeta = score_residuals(model.risk(beta), model.x, model.denominators) @ covariance
    return model.risk_sets.weighting.robust_covariance(dfbeta)


def _of_some_rows(model: PartialLikelihood, penalty: Floats, rows: slice) -> Objective:
    sets, x = model.risk_sets, np.asfortranarray(model.x[rows])
    few = RiskSets(sets.outcome[rows], strata=sets.row_stratum[rows] if sets.strata[1:] else None)
    own, offset = Denominators(few, model.ties), np.broadcast_to(model.offset, len(model.x))[rows]
    return partial(penalised, lambda beta: cox_likelihood(beta, x, own, offset), penalty / 10)


def _score(model: PartialLikelihood, penalty: Floats, beta: Floats) -> Floats:
    sets, risk = model.risk_sets, np.exp(model.x @ beta + model.offset)
    martingale = sets.is_event - cox_snell_residuals(risk, model.denominators)
    return np.asarray((sets.weights * martingale) @ model.x - penalty * beta)
