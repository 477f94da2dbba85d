"""What keeps a fit quick and its failures clear. A first reading can skip it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from survteach.core.checks import Floats, listing
from survteach.core.regression.newton import Likelihood, Objective, inverse, maximise, newton_step


def centred(x: Floats, weights: Floats, terms: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    """Measure each column from its mean, in place; return the result, the means and the ranges.

    The fit is the same, but a covariate in the millions can no longer overflow exp(η).
    """
    low, high = x.min(axis=0), x.max(axis=0)
    is_constant = high - low <= 1e-14 * np.abs(high)
    if is_constant.any():
        names = listing(map(repr, compress(terms, is_constant)))
        raise ValueError(f"The term {names} is constant, so it has no effect to fit. Drop it.")
    if names := listing(map(repr, compress(terms, np.abs(np.log10(high - low)) > 100))):
        raise ValueError(f"The term {names} is too large or small to compute with. Rescale it.")
    centre = weights @ x / weights.sum()
    x -= centre
    return x, centre, high - low


def head_start(
    objective: Objective,
    start: Floats,
    unit: Floats,
    rows: int,
    of: Callable[[slice], Objective],
    score: Callable[[Floats], Floats] | None = None,
) -> tuple[Floats, Likelihood]:
    """Return a point to climb from, with its likelihood: on a large table, the fit to a tenth.

    Ten times the tenth's information is nearly that of all rows. So if the ``score`` alone is
    cheap, it takes steps with that for as long as they shrink fast. But the tenth may have too few
    events, or mislead, and then ``start`` is used.
    """
    if rows >= 30_000:
        with suppress(ValueError, FloatingPointError), np.errstate(all="raise", under="ignore"):
            few = of(slice(None, None, 10))
            guess, top = maximise(few, start, few(start), unit, [])
            rough, last = inverse(10 * top.information), 4.0
            while score and last > 1e-6:
                if (length := np.abs((step := rough @ score(guess)) * unit).max()) > last / 2:
                    break
                guess, last = guess + step, length
            if (np.abs(newton_step(there := objective(guess)) * unit) < 2).all():
                return guess, there
    return start, objective(start)


def refuse_collinear(information: Floats, x: Floats, weights: Floats, terms: Sequence[str]) -> None:
    """Raise if the data cannot tell some terms apart, or say nothing about one."""
    size = np.sqrt(np.einsum("i,ij,ij->j", weights, x, x))  # the information's natural size
    curvatures, directions = np.linalg.eigh(information / size / size[:, None])
    if (is_flat := curvatures < 1e-12).any():
        involved = (np.abs(directions[:, is_flat]) > 1e-4).any(axis=1)
        names = listing(map(repr, compress(terms, involved)), 12)
        raise ValueError(
            f"No effect can be estimated for {names}. Among the subjects being compared, each is "
            "either constant (as within the strata) or collinear with the others (as when every "
            "level of a category has a column). Drop one such term and fit again, or centre a "
            "covariate such as a year before multiplying by it."
        )


@contextmanager
def blaming_outliers(x: Floats, terms: Sequence[str]) -> Iterator[None]:
    """If a fit fails, name any wild value, since its overflow looks just like separation."""
    try:
        yield
    except ValueError as error:
        low, high = np.quantile(x, [0.1, 0.9], axis=0, method="nearest")
        is_wild = (high > low) & (np.ptp(x, axis=0) > 100 * (high - low))
        if not is_wild.any():
            raise
        raise ValueError(
            f"The fit failed, and the term {listing(map(repr, compress(terms, is_wild)))} has an "
            "outlier so far from its other values that exp(η) can overflow. Correct it if it is "
            f"a code for missing, or take logs. If that does not help: {error}"
        ) from None


def refuse_no_events(events: ArrayLike) -> None:
    """Raise if there is nothing to fit."""
    if not np.any(events):
        raise ValueError(
            "There are no events: every subject is censored, so no model can be fitted. "
            "Check that the event is coded 1 or True."
        )
