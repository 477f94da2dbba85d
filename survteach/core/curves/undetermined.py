"""A survival curve that is known to fall within certain intervals, but not where within them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import TOLERANCE, Floats, as_positive, as_proportion
from survteach.core.numerics.sums import total_from_the_end
from survteach.core.steps import as_times, count_before, count_up_to, plain
from survteach.core.tabular import Tabular


class BracketedCurve(Tabular):
    """A curve that falls by ``mass`` somewhere in each interval (``lower``, ``upper``].

    Call it to read S(t), which is NaN inside an interval. Summaries come as a pair, the least
    and the greatest value among such curves. A pair is not a confidence interval.

    Examples
    --------
    >>> curve = BracketedCurve([1, 4], [2, 6], [0.25, 0.75])
    >>> curve([1, 3, 5]), curve.bounds(5), curve.median()
    (array([1.  , 0.75,  nan]), (0.0, 0.75), (4.0, 6.0))
    """

    def __init__(self, lower: ArrayLike, upper: ArrayLike, mass: ArrayLike) -> None:
        self.lower: Floats = np.array(lower, dtype=float)
        self.upper: Floats = np.array(upper, dtype=float)
        self.mass: Floats = np.array(mass, dtype=float)
        left = total_from_the_end(np.append(self.mass, 0))
        self._heights = left / left[0]

    @property
    def end(self) -> float:
        """The last time at which the curve is known to have reached its final height."""
        return float(self.upper[-1] if self.upper[-1] < np.inf else self.lower[-1])

    def __call__(self, times: ArrayLike) -> Any:
        """Return S at the times, or NaN where it is undetermined."""
        lowest, highest = self.bounds(times)
        return plain(np.where(lowest == highest, highest, np.nan))

    def bounds(self, times: ArrayLike) -> tuple[Any, Any]:
        """Return the lowest and the highest that S can be at the times."""
        asked = as_times(times)
        finished = count_up_to(self.upper, asked)
        begun = np.maximum(count_before(self.lower, asked), finished)
        return plain(self._heights[begun]), plain(self._heights[finished])

    def quantile(self, p: float) -> tuple[float, float]:
        """Return the ends of the interval in which S first reaches 1 − p."""
        height = 1 - as_proportion(p, "p")
        j = np.argmax(self._heights[1:] <= height * (1 + TOLERANCE))
        return float(self.lower[j]), float(self.upper[j])

    def median(self) -> tuple[float, float]:
        """Return the ends of the interval in which S first reaches 0.5."""
        return self.quantile(0.5)

    def rmst(self, tau: float) -> tuple[float, float]:
        """Return the least and the greatest that the area from 0 to ``tau`` can be."""
        least, most = np.minimum([self.lower, self.upper], as_positive(tau, "tau")) @ self.mass
        return float(least), float(most)

    def summary(self) -> pd.DataFrame:
        """Tabulate each interval, the probability in it, and S at its end."""
        columns = {"lower": self.lower, "upper": self.upper, "mass": self.mass}
        return pd.DataFrame(columns | {"survival": self._heights[1:]})

    def _heading(self) -> str:
        return "Survival curve, undetermined inside each interval"
