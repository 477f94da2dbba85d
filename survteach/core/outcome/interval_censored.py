"""Times that are known only to lie between two inspections."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core import checks
from survteach.core.checks import TOLERANCE, Floats, Integers
from survteach.core.outcome.base import AnyOutcome
from survteach.core.outcome.right_censored import Outcome, check_outcome
from survteach.core.tabular import counted


class IntervalOutcome(AnyOutcome):
    """Left-, right- and interval-censored times: each event lies in (lower, upper].

    ``aft`` and ``turnbull`` take it. Methods that need to know who is at risk refuse it.

    Parameters
    ----------
    lower : list, array or Series
        When the subject was last seen without the event; 0 if never (left censored).
    upper : list, array or Series
        When the event was first found; ``np.inf`` if never (right censored). Equal to
        ``lower`` if the time is known exactly.
    entry : list, array or Series, optional
        When each subject came under observation, still without the event.

    Examples
    --------
    >>> import numpy as np
    >>> st.IntervalOutcome([0, 2, 5, 6], [3, 4, 5, np.inf])
    4 subjects (1 exact; 1 left, 1 interval, 1 right censored): (0, 3], (2, 4], 5, 6+
    """

    def __init__(self, lower: ArrayLike, upper: ArrayLike, entry: ArrayLike | None = None) -> None:
        for name, bound, fill in (("lower", lower, "0"), ("upper", upper, "np.inf")):
            advice = f"If that end of the interval is open, say so with {name}.fillna({fill})."
            if np.ndim(bound) == 1:
                checks.refuse_rows(pd.isna(np.asarray(bound)), bound, f"{name} is missing", advice)
        self.lower: Floats = checks.as_amounts(lower, "lower")
        self.upper: Floats = checks.as_amounts(upper, "upper", infinite=True)
        self.entry: Floats | None = None if entry is None else checks.as_amounts(entry, "entry")
        self._remember(len(self), lower=lower, upper=upper, entry=entry)
        if len(self) == 0:
            raise ValueError("lower is empty: an outcome needs at least one subject.")

        backwards = self.upper < self.lower * (1 - TOLERANCE)
        self.refuse(backwards, "upper is below lower", "Are they in the right order?")
        if self.entry is not None:
            advice = "A subject enters without the event, so set lower to at least entry."
            self.refuse(self.entry > self.lower, "entry is after lower", advice)

    def __len__(self) -> int:
        return len(self.lower)

    def _take(self, kept: Integers) -> Self:
        entry = None if self.entry is None else self.entry[kept]
        return type(self)(self.lower[kept], self.upper[kept], entry)

    def when_found(self) -> Outcome:
        """Pretend that each event happened when it was found, which overstates survival."""
        found = np.isfinite(self.upper)
        time = np.where(found, self.upper, self.lower)
        return Outcome(time, found, self.entry)._with_rows_of(self)

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each subject."""
        entry = {} if self.entry is None else {"entry": self.entry}
        return pd.DataFrame({**entry, "lower": self.lower, "upper": self.upper}, index=self.index)

    def counts(self) -> str:
        """Say how many rows there are of each kind."""
        kinds = [self.upper <= self.lower * (1 + TOLERANCE), np.isinf(self.upper), self.lower == 0]
        subjects = self.weighting.counts * (self.weighting.total > 0)
        tally = np.bincount(np.select(kinds, [0, 1, 2], 3), subjects, 4).astype(int)
        exact, right, left, inside = tally
        censored = f"{left:,} left, {inside:,} interval, {right:,} right censored"
        weighted = ", weighted" * self.weighting.is_weighted
        noun = "subject" if self.entry is None else "row"
        return f"{counted(tally.sum(), noun)} ({exact:,} exact; {censored}){weighted}"

    def _heading(self) -> str:
        words = [
            f"{a:g}" if a == b else f"{a:g}+" if b == np.inf else f"({a:g}, {b:g}]"
            for a, b in zip(self.lower[:8], self.upper[:8], strict=True)
        ]
        late = "" if self.entry is None else ", with entry times"
        return f"{self.counts()}{late}: {', '.join(words)}{', …' if len(self) > 8 else ''}"


def as_intervals(y: Outcome | IntervalOutcome) -> IntervalOutcome:
    """Write either kind of outcome as intervals."""
    if isinstance(y, IntervalOutcome):
        return y
    check_outcome(y)
    upper = np.where(y.event, y.unmerged_time, np.inf)
    return IntervalOutcome(y.unmerged_time, upper, y.entry)._with_rows_of(y)
