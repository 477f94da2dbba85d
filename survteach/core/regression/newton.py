"""Newton's method: climb a log likelihood by steps of I⁻¹U."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np

from survteach.core.checks import Flags, Floats, listing


class Likelihood(NamedTuple):
    """A log likelihood ℓ at one point, with its slope U and its curvature I (sign reversed)."""

    log_likelihood: float
    score: Floats
    information: Floats


Objective = Callable[[Floats], Likelihood]


def newton_step(here: Likelihood) -> Floats:
    """I⁻¹U: the way to the top of the parabola that has this slope and this curvature."""
    return inverse(here.information) @ here.score


@np.errstate(all="ignore")  # a step that overshoots can overflow
def maximise(
    objective: Objective, beta: Floats, here: Likelihood, unit: Floats, names: Sequence[str]
) -> tuple[Floats, Likelihood]:
    """Take Newton steps from ``beta``, where the likelihood is ``here``, until they vanish.

    ``unit`` is the range of each covariate, by which a step is judged long or short. Near a
    maximum the steps shrink very fast. If the likelihood goes flat and they do not, the maximum
    is at infinity, and the error says which of the ``names`` are running away.
    """
    first_beta, flat_steps = beta, 0
    size = abs(here.log_likelihood) + float(np.sum(np.abs(np.diag(here.information)) / unit**2))
    for _ in range(100):
        step = newton_step(here)

        # Have we arrived, or is there no top to arrive at?
        gain = float(here.score @ step) / (size or 1)  # how much ℓ should rise, for its size
        lengths = np.abs(step * unit)
        if gain <= 1e-17 and (lengths < 1e-4).all():
            return beta + step, here
        flat_steps += gain < 1e-9
        if flat_steps > 6:
            raise _no_maximum(lengths > lengths.max() / 100, names)

        # Move to beta + step. Far from the top that can overshoot, and then the step is halved.
        step *= min(1, (4 + np.abs(beta * unit).max()) / lengths.max())  # no wild leaps
        for _ in range(30):
            there = objective(beta + step)
            rise = there.log_likelihood - here.log_likelihood
            if rise > -1e-12 * size and np.isfinite(rise + there.information.sum()):
                break
            step /= 2
        else:  # no step, however short, leads uphill
            break
        beta, here = beta + step, there
    travelled = np.abs((beta - first_beta) * unit)
    raise _no_maximum(travelled > travelled.max() / 10, names)


def inverse(information: Floats) -> Floats:
    """The matrix inverse I⁻¹. Where ℓ curves upwards, it takes the sign that leads uphill."""
    with suppress(np.linalg.LinAlgError):  # the usual case: ℓ curves downwards in every direction
        root = np.linalg.inv(np.linalg.cholesky(information))
        return np.asarray(root.T @ root)
    scale = np.maximum(np.sqrt(np.abs(information.diagonal())), 1e-120)
    curvatures, directions = np.linalg.eigh(information / scale / scale[:, None])
    directions /= scale[:, None]
    return np.asarray(directions / np.maximum(np.abs(curvatures), 1e-15) @ directions.T)


def _no_maximum(runaway: Flags, names: Sequence[str]) -> ValueError:
    # With centred covariates an intercept is dragged along by the others, and is not to blame.
    culprits = listing(n for n in compress(names, runaway) if n != "Intercept") or "Intercept"
    return ValueError(
        f"The likelihood has no maximum: it keeps rising as the estimate for {culprits} goes to "
        "infinity. This is called separation. It happens when a group has no events, when the "
        "covariates put the events in perfect order, or when there are too few distinct events "
        "for the model. Merge rare categories or drop the term."
    )
