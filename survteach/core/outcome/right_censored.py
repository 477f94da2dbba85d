"""What was seen of each subject: how long, and whether it ended in the event."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import (
    Flags,
    Floats,
    Integers,
    as_amounts,
    as_column,
    as_positive,
    listing,
    naming,
    read_only,
)
from survteach.core.numerics.ranks import grouped, rank, rank_times
from survteach.core.outcome.base import AnyOutcome
from survteach.core.outcome.dates import time_since
from survteach.core.steps import is_past
from survteach.core.tabular import counted


class Outcome(AnyOutcome):
    """Right-censored times, perhaps with delayed entry.

    Input is checked here, once, and times that differ only by rounding error are merged.
    An outcome can be sliced like an array, so scikit-learn's splitters accept it.

    Parameters
    ----------
    time : list, array or Series
        When each subject had the event or was last seen.
    event : list, array or Series
        1 or True if the event was seen then; 0 or False if the subject was censored.
    entry : list, array or Series, optional
        When each subject came under observation. A subject is at risk on (entry, time].

    Examples
    --------
    >>> st.Outcome([3, 5, 7, 7, 12], [1, 0, 1, 1, 0])
    5 subjects, 3 events: 3, 5+, 7, 7, 12+
    """

    def __init__(self, time: ArrayLike, event: ArrayLike, entry: ArrayLike | None = None) -> None:
        # Parametric models count no ties, and to them 1e-12 and 1e-9 are very different times.
        self.unmerged_time = times = as_amounts(time, "time")
        if (count := len(times)) == 0:
            raise ValueError("time is empty: an outcome needs at least one subject.")
        self.event: Flags = _as_events(event)
        if entry is not None:
            times = np.concatenate([times, as_amounts(entry, "entry")])
        self._remember(count, time=time, event=event, entry=entry)

        self.distinct_times, ranks = rank_times(times)
        self.exit_rank: Integers = ranks[:count]
        self.entry_rank: Integers | None = None if entry is None else ranks[count:]
        self.entry: Floats | None = None if entry is None else self.distinct_times[ranks[count:]]
        if self.entry_rank is not None:
            advice = "Such a row is never at risk: correct it, or keep only rows with entry < time."
            self.refuse(self.entry_rank >= self.exit_rank, "entry is not before time", advice)

    @classmethod
    def parse(cls, text: str) -> "Outcome":
        """Read the blackboard notation, in which a plus sign marks a censored time.

        Examples
        --------
        >>> st.Outcome.parse("2, 5+, 6").event
        array([ True, False,  True])
        """
        words = re.split(r"[,;\s]+", re.sub(r"\s+\+", "+", text).strip(",; \t\r\n"))
        unreadable = [word for word in words if not re.fullmatch(r"(\d+\.?\d*|\.\d+)\+?", word)]
        # Between spaced commas, one without a space is a decimal or a thousands mark.
        if re.search(r"[;\s]", text.strip()):
            unreadable += re.findall(r"\d+,\d+", text)
        if unreadable:
            raise ValueError(f"Cannot read {unreadable[0]!r}. Write times like '3, 5+, 7.5, 1200'.")
        return cls([float(w.rstrip("+")) for w in words], [not w.endswith("+") for w in words])

    @classmethod
    def from_dates(
        cls, start: Any, end: Any, event: ArrayLike, unit: str = "days", entry: Any = None
    ) -> "Outcome":
        """Count the time from ``start`` to ``end``. An end on the same day gives time 0.

        Dates are datetimes, or text in the form year-month-day. One date can stand for all rows.

        Parameters
        ----------
        start : dates
            Time zero: diagnosis, say, or birth if the time scale is age.
        end : dates
            When each subject had the event or was last seen.
        event : list, array or Series
        unit : {"days", "weeks", "months", "years", "hours", "minutes", "seconds"}
            A year is 365.25 days, and a month is a twelfth of that.
        entry : dates, optional
            When each subject came under observation, if that can be after ``start``.

        Examples
        --------
        >>> start, end = ["2020-02-01", "2020-03-01"], ["2020-03-01", "2020-03-11"]
        >>> st.Outcome.from_dates(start, end, [1, 0])
        2 subjects, 1 event: 29, 10+
        """
        columns = [column for column in (start, end, event, entry) if isinstance(column, pd.Series)]
        rows = columns[0] if columns else as_column(event, "event")
        index = columns[0].index if columns else None

        def since_start(dates: Any, name: str) -> Any:
            elapsed = time_since(start, dates, name, unit, rows)
            return elapsed if index is None else pd.Series(elapsed, index)

        entered = None if entry is None else since_start(entry, "entry")
        y = cls(since_start(end, "end"), event, entered)
        return y._with(source_names=tuple(column.name for column in columns))

    @cached_property
    def time(self) -> Floats:
        """When each subject had the event or was last seen."""
        return read_only(self.distinct_times[self.exit_rank])

    def __len__(self) -> int:
        return len(self.event)

    def _take(self, kept: Integers) -> Self:
        if len(kept) == 0:
            raise ValueError("time is empty: an outcome needs at least one subject.")
        entries = kept[:0] if self.entry_rank is None else self.entry_rank[kept]
        used, ranks = rank(np.concatenate([self.exit_rank[kept], entries]))
        return self._with(
            unmerged_time=self.unmerged_time[kept],
            event=self.event[kept],
            distinct_times=self.distinct_times[used],
            exit_rank=ranks[: len(kept)],
            entry_rank=None if self.entry is None else ranks[len(kept) :],
            entry=None if self.entry is None else self.entry[kept],
        )

    def with_event(self, event: Flags) -> "Outcome":
        """Return the same times with other events, without sorting them again."""
        self.check_matches(event, "event")
        return self._with(event=_as_events(event))

    def surviving(self, start: float | None) -> "Outcome":
        """Return the same rows, with no weight on those who had left by ``start``."""
        if start is None:
            return self
        stays = is_past(self.time, as_positive(start, "start"))
        if not stays.any():
            raise ValueError(f"Nobody is followed past start={start:g}. Choose an earlier time.")
        return self._with(weighting=self.weighting.only(stays))

    def by_group(self, groups: ArrayLike, estimate: Callable[[Any], Any]) -> dict[Any, Any]:
        """Make an estimate from the positions of each group's rows; return them by label."""
        (codes, labels), found = self.group_codes(groups), {}
        for code, rows in grouped(codes):
            if self.weighting.total[rows].any():
                with naming(f"In group {labels[code]!r}"):
                    found[labels[code]] = estimate(rows)
        return found

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each subject."""
        entry = {} if self.entry is None else {"entry": self.entry}
        return pd.DataFrame({**entry, "time": self.time, "event": self.event}, index=self.index)

    def notation(self, row: int) -> str:
        """Write one row as on the blackboard: 5, 5+ if censored, or (2, 5+] with an entry time."""
        word = f"{self.time[row]:g}{'' if self.event[row] else '+'}"
        return word if self.entry is None else f"({self.entry[row]:g}, {word}]"

    def _heading(self) -> str:
        words = ", ".join(map(self.notation, range(min(len(self), 12))))
        return f"{self.counts()}: {words}{', …' if len(self) > 12 else ''}"

    def counts(self) -> str:
        """Say how many subjects and events there are."""
        noun = "subject" if self.entry is None else "row"
        subjects = self.weighting.counts * (self.weighting.total > 0)
        rows, events = int(subjects.sum()), int(subjects @ self.event)
        weighted = ", weighted" * self.weighting.is_weighted
        return f"{counted(rows, noun)}, {counted(events, 'event')}{weighted}"


def check_outcome(y: object) -> None:
    """Raise unless ``y`` is an outcome whose times are exact or right censored."""
    if isinstance(y, AnyOutcome) and not isinstance(y, Outcome):
        raise ValueError(
            "This method cannot allow for left or interval censoring: it needs to know who is at "
            "risk at each time, which an IntervalOutcome does not say. Use st.turnbull(y) for a "
            "curve, or st.aft(y, data, formula) to compare groups."
        )
    if not isinstance(y, Outcome):
        raise ValueError(
            f"The first argument must be an Outcome, not a {type(y).__name__}. "
            "Make one with st.Outcome(time, event)."
        )


def weigh(y: Outcome, counts: Any, weights: Any, robust: Any, cluster: Any = None) -> Outcome:
    """Check a method's first argument, and attach how much each of its rows counts."""
    check_outcome(y)
    is_plain = counts is weights is robust is cluster is None
    return y if is_plain else y.weighted(counts, weights, robust).clustered(cluster)


def _as_events(event: ArrayLike) -> Flags:
    column = as_column(event, "event")
    if column.dtype == bool:
        return column.copy()
    happened: Flags = column == 1
    if (happened | (column == 0)).all():
        return happened
    codes = sorted(pd.unique(column).tolist(), key=str)
    shown = listing(f"{code:g}" if isinstance(code, float) else repr(code) for code in codes)
    advice = "Say which value is the event, as in Outcome(time, status == value)."
    if set(codes) <= {1, 2}:
        advice = "If 1 means censored and 2 the event, as in R, pass status == 2."
    elif set(codes) <= set(range(10)):
        advice = f"These may be competing risks. {advice}"
    raise ValueError(f"event must be 0/1 or False/True, but it is coded {shown}. {advice}")


def check_followed_from_zero(y: Outcome, method: str) -> None:
    """Raise unless ``y`` is an outcome in which nobody enters late."""
    check_outcome(y)
    if y.entry is not None and y.entry.any():
        raise ValueError(
            f"{method} cannot allow for delayed entry. Pass one row for each subject, followed "
            "from time zero, or restart the clock with st.landmark(y, data, time)."
        )


def as_horizons(times: ArrayLike, y: Outcome, name: str) -> Floats:
    """Return one or more times, none of them past the end of follow-up."""
    asked, end = as_amounts(np.atleast_1d(times), name), y.distinct_times[-1]
    if len(asked) == 0:
        raise ValueError(f"{name} is empty. Give at least one time.")
    if is_past(asked.max(), end):
        raise ValueError(
            f"{name} reaches {asked.max():g}, beyond the end of follow-up at {end:.10g}. "
            "Choose a time before that."
        )
    return asked
