"""The ridge penalty, which shrinks coefficients towards zero."""

import numpy as np

from survteach.core.checks import Floats, as_positive, is_number
from survteach.core.outcome.weighting import Weighting
from survteach.core.regression.newton import Likelihood, Objective


def penalised(likelihood: Objective, penalty: Floats, beta: Floats) -> Likelihood:
    """ℓ(β) − ½ Σ penalty_j β_j², where penalty_j is α times the variance of covariate j.

    The penalty curves the surface in every direction, so it always has one highest point.
    """
    plain = likelihood(beta)
    return Likelihood(
        log_likelihood=plain.log_likelihood - float(penalty @ beta**2) / 2,
        score=plain.score - penalty * beta,
        information=plain.information + np.diag(penalty),
    )


def ridge_penalty(alpha: float, x: Floats, weighting: Weighting) -> Floats:
    """Return α times the variance of each column of the centred x."""
    if is_number(alpha) and alpha == 0:
        return np.zeros(x.shape[1])
    if weighting.is_robust:
        raise ValueError(
            "ridge cannot be combined with robust errors, which cluster= and weights= need. "
            "Leave those out, or leave out ridge=."
        )
    variances: Floats = weighting.counts @ x**2 / (weighting.counts.sum() - 1)
    return as_positive(alpha, "ridge, unless it is 0,") * variances


def refuse_shrunken(fit: object, what: str) -> None:
    """Raise if a fit has a ridge penalty, under which the usual tests do not hold."""
    if getattr(fit, "ridge", 0):
        raise ValueError(
            f"{what} is not valid for a ridge fit, whose coefficients are biased towards zero "
            "on purpose. Fit without ridge=, or judge its predictions on held-out data."
        )
