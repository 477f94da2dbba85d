"""Survival curves, one or many, and the numbers that can be read off them."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import (
    TOLERANCE,
    Floats,
    Integers,
    as_amounts,
    as_positive,
    as_proportion,
    check_cells,
    check_choice,
)
from survteach.core.curves.predictions import PointPrediction, RiskScore, SurvivalTime
from survteach.core.numerics.sums import in_blocks
from survteach.core.steps import as_times, count_up_to, is_past, plain, rectangles
from survteach.core.tabular import Tabular, counted

TAIL_RULES = ("drop", "linear", "exponential")


class SurvivalCurve(Tabular):
    """One survival curve, or one for each of several subjects. Call it to read S(t).

    Summaries of one curve are floats. Those of a batch are a prediction type where one fits
    (a median is a ``SurvivalTime``), and otherwise arrays.

    Parameters
    ----------
    times : list or array
        Where the curve steps, in increasing order. It is 1 before the first.
    values : list or array
        Its height from each time on; subjects × times for a batch.
    end : float, optional
        The curve is known up to here (by default, the last time). Past it the curve is NaN,
        unless it has reached 0.

    Examples
    --------
    >>> curve = st.SurvivalCurve([1, 2, 3], [0.8, 0.4, 0.15], end=4)
    >>> curve([0.5, 2, 5])
    array([1. , 0.4, nan])
    >>> curve.median(), curve.rmst(2)
    (2.0, 1.8)
    """

    has_steps = True
    index: "pd.Index[Any] | None" = None  # of the rows that a batch was predicted for

    def __init__(
        self, times: ArrayLike, values: ArrayLike, end: Any = None, *, check: bool = True
    ) -> None:
        steps, heights = np.asarray(times), np.asarray(values, dtype=float)
        if check:  # the library's own estimates need no checking
            steps, heights, end = _checked(as_amounts(times, "times"), heights, end)
        self.times: Floats = steps
        self.is_batch = heights.ndim == 2
        self._heights = np.insert(np.atleast_2d(heights), 0, 1, axis=1)  # a row for each curve
        self._ends: Floats = np.full(len(self._heights), end, dtype=float)

    @property
    def values(self) -> Floats:
        """The height from each of ``times`` on."""
        check_cells(len(self), len(self.times))
        heights: Floats = self._shaped(self._after(np.arange(1, len(self.times) + 1)))
        return heights

    @property
    def end(self) -> Any:
        """The last time at which the curve is known; an array if the curves differ in it."""
        return float(self._ends[0]) if len(np.unique(self._ends)) == 1 else self._ends.copy()

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, rows: Any) -> Self:
        if not self.is_batch:
            raise TypeError("This is a single curve. To read it at a time, call it: curve(365).")
        kept = np.arange(len(self))[rows]
        index = None if self.index is None or kept.ndim == 0 else self.index[kept]
        return self._take(kept).labelled(index)

    def labelled(self, index: "pd.Index[Any] | None") -> Self:
        """Return the same batch, with a label for each of its rows."""
        return self._with(index=index)

    def __iter__(self) -> Iterator[Self]:
        return (self[i] for i in range(len(self))) if self.is_batch else iter([self])

    def __call__(self, times: ArrayLike) -> Any:
        """Return S at the times; for a batch, subjects × times."""
        return self._read(self._survival, times)

    def cumulative_hazard(self, times: ArrayLike) -> Any:
        """Return −log S at the times."""
        return self._read(self._minus_log, times)

    def quantile(self, p: float, midpoint: bool = False) -> Any:
        """Return the first time at which S ≤ 1 − p, or infinity if the curve never gets there.

        Parameters
        ----------
        p : float
            The share that has had the event: 0.25 for the first quartile.
        midpoint : bool
            If the curve rests exactly on 1 − p, give the middle of that stretch, as R does.
        """
        height = 1 - as_proportion(p, "p")
        return self._typed(self._time_to_reach(height, midpoint), SurvivalTime)

    def median(self, midpoint: bool = False) -> Any:
        """Return the first time at which S ≤ 0.5, or infinity. See ``quantile``."""
        return self.quantile(0.5, midpoint)

    def rmst(self, tau: float) -> Any:
        """Return the area under the curve from 0 to ``tau``: the restricted mean survival time."""
        self.check_known(tau := as_positive(tau, "tau"), "tau")
        return self._typed(self._area(tau), SurvivalTime)

    def mean(self, tail: str | None = None) -> Any:
        """Return the whole area under the curve.

        Parameters
        ----------
        tail : {"drop", "linear", "exponential"}, optional
            How to go on if the curve stops above 0: fall to 0 at once, or follow the straight
            line or the exponential curve that joins (0, 1) to the last known point. Each is a
            guess, so there is no default.
        """
        last = self._after(np.array([len(self.times)]))[:, 0]
        if tail is None and last.any():
            raise ValueError(
                f"A curve stops above zero, at {last.max():.3g}, so the mean depends on a tail "
                "that was never seen. Use rmst(tau), or choose a rule with tail='drop', "
                "'linear' or 'exponential'."
            )
        check_choice(tail, (None, *TAIL_RULES), "tail")
        ends = np.where(last > 0, self._ends, self.times.max(initial=0))
        area = self._area(ends.max(initial=0))
        with np.errstate(divide="ignore"):  # a curve that never fell has an infinite tail
            if tail == "linear":
                area += ends * last**2 / (2 * (1 - last))
            elif tail == "exponential":
                area += ends * last / np.abs(np.log(last))
        return self._typed(area, SurvivalTime)

    def expected_mortality(self, times: ArrayLike) -> Any:
        """Return Σ −log S(t) over the times: a risk score, which depends on the times chosen."""
        asked = as_times(times).ravel()
        if len(asked) == 0:
            raise ValueError("Expected mortality is a sum over times: give at least one.")
        self.check_known(asked.max(), "The last time")
        return self._typed(self._total_hazard(asked), RiskScore)

    def to_risk(self, time: float) -> Any:
        """Return 1 − S(time), the chance of the event by then; for a batch, as a risk score."""
        self.check_known(as_positive(time, "time"), "time")
        return self._typed(1 - self._survival(as_times([time]))[:, 0], RiskScore)

    def with_hazard_ratio(self, ratio: ArrayLike) -> "SurvivalCurve":
        """Return S(t) ** ratio; a batch, if there are several ratios."""
        if self.is_batch:
            raise ValueError("A baseline must be a single curve, not a batch.")
        ratios = np.asarray(ratio, dtype=float)
        if ratios.ndim > 1 or not ((ratios > 0) & (ratios < np.inf)).all():
            raise ValueError("Hazard ratios must be finite and above zero. Centre a large index.")
        return self._raised_to(ratios)

    def check_known(self, time: float, name: str) -> None:
        """Raise if a time, called ``name`` in the message, lies where a curve is unknown."""
        unknown = np.isnan(self._survival(np.array([time]))[:, 0])
        if unknown.any():
            end = self._ends[unknown].min()
            raise ValueError(
                f"{name} is {time:g}, beyond the end of follow-up at {end:.10g}, and the curve "
                f"has not reached zero by then. Choose a time of at most {end:.10g}."
            )

    # The rest works on all curves at once, one to a row, whether or not this is a batch.

    def _after(self, steps: Integers) -> Floats:
        """The heights after so many steps: the same for all curves, or a row for each."""
        if steps.ndim == 1:
            return self._heights.take(steps, axis=1)
        return np.take_along_axis(self._heights, steps, axis=1)

    def _take(self, rows: Integers) -> Self:
        part = np.atleast_1d(rows)
        return self._with(
            is_batch=rows.ndim > 0, _ends=self._ends[part], _heights=self._heights[part]
        )

    def _survival(self, times: Floats) -> Floats:
        return self._hide_unknown(self._after(count_up_to(self.times, times)), times, final=0)

    def _hide_unknown(self, values: Floats, times: Floats, final: float) -> Floats:
        """Put NaN past each curve's end, unless it has reached the value that it must keep."""
        if is_past(times, self._ends.min(initial=np.inf)).any():
            values[is_past(times, self._ends[:, None]) & (values != final)] = np.nan
        return values

    def _minus_log(self, times: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.abs(np.log(self._survival(times)))

    def _time_to_reach(self, height: float, midpoint: bool) -> Floats:
        first = self._first_time_below(height * (1 + TOLERANCE))
        if not midpoint:
            return first
        leaves = np.minimum(self._first_time_below(height * (1 - TOLERANCE)), self._ends)
        return (first + leaves) / 2

    def _first_time_below(self, height: float) -> Floats:
        # Bisection, so that a large batch is never laid out as subjects × times.
        above = np.zeros(len(self), dtype=np.intp)
        for power in reversed(range(len(self.times).bit_length())):
            further = np.minimum(above + 2**power, len(self.times))
            above = np.where(self._after(further[:, None])[:, 0] > height, further, above)
        return np.append(self.times, np.inf)[above]

    def _area(self, tau: float) -> Floats:
        area = rectangles(self.times, self._heights[:, 1:], tau).sum(axis=1)
        return np.asarray(area - self._heights[:, -1] * (tau - self._ends).clip(min=0))

    def _total_hazard(self, times: Floats) -> Floats:
        blocks = in_blocks(len(times), len(self))  # so that subjects × times is never laid out
        return np.asarray(sum(self._minus_log(times[some]).sum(axis=1) for some in blocks))

    def _raised_to(self, ratios: Floats) -> "SurvivalCurve":
        check_cells(ratios.size, len(self.times))
        return SurvivalCurve(self.times, self.values ** ratios[..., None], self.end, check=False)

    def _read(self, function: Callable[[Floats], Floats], times: ArrayLike) -> Any:
        asked = as_times(times)
        check_cells(len(self), asked.size)
        return self._shaped(function(asked.ravel()).reshape(len(self), *asked.shape))

    def _shaped(self, rows: Floats) -> Any:
        return rows if self.is_batch else plain(rows[0])

    def _typed(self, values: Floats, kind: type[PointPrediction]) -> Any:
        return kind(values, self.index) if self.is_batch else float(values[0])

    def _heading(self) -> str:
        if self.is_batch:
            return f"{counted(len(self), 'survival curve')}, by their quartiles"
        return f"Survival curve, known up to time {self.end:g}"

    def _table(self) -> pd.DataFrame:
        if not self.is_batch:
            return pd.DataFrame({"time": self.times, "survival": self.values})
        return self._quartiles()

    def _quartiles(self) -> pd.DataFrame:
        shares = {"25% by": 0.25, "median": 0.5, "75% by": 0.75}
        times = {name: self._time_to_reach(1 - p, False) for name, p in shares.items()}
        return pd.DataFrame(times, self.index)


def _checked(times: Floats, heights: Floats, end: float | None) -> tuple[Floats, Floats, float]:
    if (np.diff(times) <= 0).any():
        raise ValueError("times must be increasing, with no time repeated.")
    if heights.ndim not in (1, 2) or heights.shape[-1] != len(times):
        raise ValueError(
            f"values has shape {heights.shape}, but needs one value for each of the "
            f"{len(times)} times (subjects × times for a batch)."
        )
    if not ((heights >= -TOLERANCE) & (heights <= 1 + TOLERANCE)).all():
        raise ValueError("values must be probabilities between 0 and 1, with none missing.")
    if (np.diff(heights) > TOLERANCE).any():
        raise ValueError("A survival curve cannot rise. If values holds risks, pass 1 - values.")
    last = times.max(initial=0)
    if end is not None and not end >= last:
        raise ValueError(f"end is {end:g}, which is not at or after the last time, {last:g}.")
    return times, heights.clip(0, 1), last if end is None else end


class LinearCurve(SurvivalCurve):
    """A curve known at the ends of periods, whose events are spread evenly over each period."""

    has_steps = False

    def _survival(self, times: Floats) -> Floats:
        edges = np.append(0, self.times)
        place = np.interp(times, edges, np.arange(len(edges)))
        before, after = (self._after(end(place).astype(np.intp)) for end in (np.floor, np.ceil))
        return self._hide_unknown(before + place % 1 * (after - before), times, final=0)

    def _area(self, tau: float) -> Floats:
        edges = np.concatenate([[0], self.times[self.times < tau], [tau]])
        middles = self._survival((edges[:-1] + edges[1:]) / 2)
        return np.asarray(rectangles(edges[:-1], middles, tau).sum(axis=1))

    def _time_to_reach(self, height: float, midpoint: bool) -> Floats:
        end = super()._time_to_reach(height, False)
        period = np.searchsorted(self.times, end).clip(max=len(self.times) - 1)
        before, after = self._after(period[:, None] + [0, 1]).T
        width, is_reached = np.diff(self.times, prepend=0)[period], np.isfinite(end)
        overshoot = (height - after).clip(min=0) / np.where(is_reached, before - after, 1)
        return np.asarray(end - width * overshoot)
