"""Who is at risk at each event time."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import Flags, Floats, Integers, read_only
from survteach.core.numerics.ranks import rank
from survteach.core.numerics.sums import (
    running_total,
    tally,
    total_from_the_end,
    without_cancellation,
    without_sliver,
)
from survteach.core.outcome import Outcome, weigh
from survteach.core.steps import as_times, count_before, count_up_to
from survteach.core.tabular import Frozen


def count_at_risk(
    start: Integers | None, stop: Integers, n_times: int, amounts: Floats | None = None
) -> Floats:
    """n_j, the number at risk at each event time; or the sum of the ``amounts`` of those at risk.

    Number the event times j = 0, 1, … Row i is at risk when start[i] ≤ j < stop[i]. Now go
    backwards in time. A row joins the count at its stop and, if it entered late, drops out again
    at its start. So n_j is a running total, taken from the end.

    Examples
    --------
    Five subjects left after 1, 1, 2, 2 and 2 of the event times.

    >>> count_at_risk(None, np.array([1, 1, 2, 2, 2]), n_times=2)
    array([5., 3.])
    """
    change = tally(stop, amounts, n_times + 1)
    if start is not None:
        change -= tally(start, amounts, n_times + 1)
    return total_from_the_end(change[..., 1:])  # those with a stop of 0 left before the first event


class RiskSets(Frozen):
    """The risk set at each event time: the rows with entry < t ≤ exit.

    A censoring at t is in the risk set at t; an entrant at t is not. With strata there is one
    risk set for each stratum and event time, ordered by stratum first.

    Parameters
    ----------
    y : Outcome
    strata : list, array or Series, optional
        A label for each row, or several columns of them. Rows share a risk set only if they
        share every label.
    counts, weights, robust
        As for ``kaplan_meier``. Every sum is multiplied by the counts and weights.

    Attributes
    ----------
    times : array
        The event times t_j.
    events : array
        The number of events at each event time, d_j.
    event_rows : array
        The rows that ended in an event.

    Examples
    --------
    >>> risk_sets = st.RiskSets(st.Outcome.parse("3, 5+, 7, 7, 12+"))
    >>> risk_sets.times, risk_sets.at_risk, risk_sets.events
    (array([3., 7.]), array([5., 3.]), array([1., 2.]))
    >>> risk_sets.sum_at_risk([10, 20, 30, 40, 50])
    array([150., 120.])
    """

    def __init__(
        self,
        y: Outcome,
        *,
        strata: Any = None,
        counts: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        robust: bool | None = None,
    ) -> None:
        self.outcome = y = weigh(y, counts, weights, robust)
        self.weighting, self.is_weighted = y.weighting, y.weighting.is_weighted
        self._weights = row_weights = None if y.weighting.is_plain else y.weighting.total
        self.is_event: Flags = y.event if row_weights is None else y.event & (row_weights > 0)
        self.event_rows: Integers = np.flatnonzero(self.is_event)
        self._event_weights = None if row_weights is None else row_weights[self.event_rows]
        times, entries, exits = y.distinct_times, y.entry_rank, y.exit_rank
        codes, labels, stratum = np.broadcast_to(0, len(y)), [None], np.broadcast_to(0, len(times))
        if strata is not None:
            codes, labels = y.group_codes(strata, "strata")
            times, stratum, entries, exits = _end_to_end(y, codes)
        self.row_stratum: Integers = codes
        self.strata: list[Any] = labels

        # d_j: tally the events at each time, and keep the times that have some.
        events = np.bincount(exits[self.event_rows], self._event_weights, len(times))
        kept = np.flatnonzero(events > 0)
        self.times: Floats = times[kept]
        self.events: Floats = events[kept].astype(float)
        self.stratum: Integers = stratum[kept]

        # How many event times had passed when each row entered, and when it left.
        passed = np.cumsum((events > 0).astype(np.intp))
        self._start: Integers | None = None if entries is None else passed[entries]
        self._stop: Integers = passed[exits]

    @cached_property
    def at_risk(self) -> Floats:
        """The number at risk at each event time, n_j."""
        if not self.is_weighted:
            return read_only(count_at_risk(self._start, self._stop, len(self), self._weights))
        return read_only(without_sliver(self.sum_at_risk(1), self.events))

    def sum_at_risk(self, values: ArrayLike, within: float = 0) -> Floats:
        """Sum one value per row, times its weight, over each risk set.

        ``within`` is a rounding error that would do no harm. Allowing one can save time.
        """
        amounts = self._weighted(values)
        add_up = partial(count_at_risk, self._start, self._stop, len(self))
        if self._start is None:
            return add_up(amounts)
        return without_cancellation(add_up, amounts, within)

    def sum_over_events(self, values: ArrayLike) -> Floats:
        """Sum one value per row, times its weight, over the events at each event time."""
        of_events = self._weighted(values).take(self.event_rows, axis=-1)
        return tally(self.event_sets, of_events, len(self))

    def sum_while_at_risk(self, values: Floats) -> Floats:
        """Sum one value per event time over the times at which each row was at risk."""
        if self._start is None:
            return np.asarray(running_total(values)[self._stop])

        def between_entry_and_exit(part: Floats) -> Floats:
            total: Floats = running_total(part)
            return total[self._stop] - total[self._start]

        return without_cancellation(between_entry_and_exit, values)

    def at_risk_by_group(self, codes: Integers, groups: int) -> Floats:
        """Split n_j among groups numbered from 0: groups × event times."""
        offset = codes * (len(self) + 1)  # lays the groups' risk sets end to end, with gaps between
        start, stop = None if self._start is None else offset + self._start, offset + self._stop

        def add_up(amounts: Floats | None = None) -> Floats:
            total = count_at_risk(start, stop, groups * (len(self) + 1), amounts)
            total = total.reshape(groups, -1)
            return total[:, :-1] - total[:, -1:]  # a gap holds just the later groups

        return add_up() if self._weights is None else without_cancellation(add_up, self._weights)

    def events_by_group(self, codes: Integers, groups: int) -> Floats:
        """Split d_j among groups numbered from 0: groups × event times."""
        cells = codes.take(self.event_rows) * len(self) + self.event_sets
        return tally(cells, self._event_weights, groups * len(self)).reshape(groups, len(self))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def weights(self) -> Floats:
        """How much each row counts."""
        return self.weighting.total

    @property
    def spans(self) -> tuple[Integers, Integers]:
        """How many event times had passed when each row entered, and when it left."""
        return 0 * self._stop if self._start is None else self._start, self._stop

    @cached_property
    def event_sets(self) -> Integers:
        """The number of the risk set in which each of ``event_rows`` had its event."""
        return self._stop.take(self.event_rows) - 1

    @cached_property
    def ends(self) -> Floats:
        """The last time at which anyone was seen, in each stratum."""
        if len(self.strata) == 1 and self._weights is None:
            return self.outcome.distinct_times[-1:]
        ends = np.zeros(len(self.strata))
        np.maximum.at(ends, self.row_stratum, self.outcome.time * (self.weights > 0))
        return read_only(ends)

    def members(self, j: int) -> Integers:
        """Return the rows in risk set number ``j``."""
        entered = True if self._start is None else self._start <= j
        return np.flatnonzero(entered & (j < self._stop) & (self.weights > 0))

    def per_survivor(self, values: Floats) -> Floats:
        """Divide one value per event time by n_j − d_j; 0 where nobody survives."""
        survivors = self.at_risk - self.events
        return np.divide(values, survivors, out=np.zeros(len(self)), where=survivors > 0)

    def table(self, times: ArrayLike) -> pd.DataFrame:
        """Count, at any times, those at risk and the events since the previous of those times."""
        y, times = self.outcome, as_times(times).ravel()
        entries = None if y.entry_rank is None else y.entry_rank + 1
        at_risk = count_at_risk(entries, y.exit_rank + 1, len(y.distinct_times) + 1, self.weights)
        ordered, place = np.unique(times, return_inverse=True)
        events_so_far = running_total(self.events)[count_up_to(self.times, ordered)]
        counts = {
            "at_risk": at_risk[count_before(y.distinct_times, times)].clip(min=0),
            "events": np.diff(events_so_far, prepend=0)[place],
        }
        kind = float if self.is_weighted else int
        table = pd.DataFrame({"time": times} | {k: v.astype(kind) for k, v in counts.items()})
        return table.rename_axis(columns="weighted") if self.is_weighted else table

    def beside(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Put the numbers at risk and the events into a table of estimates by time."""
        return self.table(estimates["time"]).assign(**estimates.drop(columns="time"))

    def _weighted(self, values: ArrayLike) -> Floats:
        amounts = np.asarray(values, dtype=float)
        return amounts if self._weights is None else amounts * self._weights


def _end_to_end(y: Outcome, codes: Integers) -> tuple[Floats, Integers, Integers, Integers]:
    """Put each stratum's times after the last's, with one more to enter at, so that none overlap.

    Return those times, the stratum of each, and the ranks of the entries and exits among them.
    """
    width = len(y.distinct_times) + 1
    origins = np.arange(codes.max() + 1) * width
    first = origins[codes] + 1
    entering = origins if y.entry_rank is None else first + y.entry_rank
    moments, places = rank(np.concatenate([first + y.exit_rank, entering]))
    exits, entries = np.split(places, [len(y)])
    stratum, time_rank = np.divmod(moments, width)
    entries = entries[codes] if y.entry_rank is None else entries
    return y.distinct_times[time_rank - 1], stratum, entries, exits
