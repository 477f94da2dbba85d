"""Which columns give away the outcome, and which are the same for everyone in a risk set."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from survteach.core.checks import Flags, Floats, listing
from survteach.core.formula.columns import Category
from survteach.core.outcome import Outcome
from survteach.core.risk_sets import RiskSets

ADDED_ID = "survteach.id"  # in a table's attrs, the name of an id column that was added to it
_BEYOND_CHANCE = 10  # so many events do not line up with a real covariate by accident
_FEW_CODES = 4


def same_within_risk_sets(risk_sets: RiskSets, factors: list[Any]) -> list[bool]:
    """Say of each factor whether all who are at risk at an event share its value."""
    first, last = risk_sets.spans
    rows = np.flatnonzero(first < last)
    rows = rows[np.argsort(first[rows])]
    meets_earlier = first[rows[1:]] < np.maximum.accumulate(last[rows])[:-1]
    a, b = rows[1:][meets_earlier], rows[:-1][meets_earlier]
    return [np.array_equal(values[a], values[b]) for values in map(_numbers, factors)]


def outcome_columns(y: Outcome, columns: dict[str, Any], has_formula: bool) -> list[str]:
    """Name the columns that hold the outcome's time, in any unit, or its event, in any coding.

    A name alone proves little: pandas gives ``noise / np.exp(data["x"])`` the name "x".
    """

    def is_outcome(name: str) -> bool:
        values, is_named = _numbers(columns[name]), name in y.source_names
        if is_named and not has_formula:
            return True
        if is_named and y.entry is not None and np.array_equal(values, y.entry):
            return False
        if is_named and 0 < len(pd.unique(values[y.event])) < len(pd.unique(values)) <= _FEW_CODES:
            return True  # some code means "no event"
        if is_named:  # equal at the events alone if the rows were split, or else at the censorings
            sides = [side for side in (y.event, ~y.event) if side.any()]
            if any(np.allclose(values[side], y.time[side], atol=0) for side in sides):
                return True
        if not has_formula and (_splits(values, y.event) or np.allclose(values, y.time, atol=0)):
            return True
        return _matches(values, y.time, y.event, 4 if is_named else _BEYOND_CHANCE)

    # A few events and a few censorings clear nearly every column, and save reading the rest.
    events, others = (r[:: 1 + len(r) // 25] for r in map(np.flatnonzero, (y.event, ~y.event)))
    events = events[y.exit_rank[events].argsort()]
    rows = np.append(events, others)
    few = np.array([_numbers(c)[rows] for c in columns.values()], float).reshape(-1, len(rows))
    at_events, at_others = few[:, : len(events)], few[:, len(events) :]
    is_tied = np.diff(y.exit_rank[events]) == 0
    is_suspect = ((at_events[:, 1:] > at_events[:, :-1]) | is_tied).all(axis=1)
    for side in (at_events, at_others):
        is_suspect |= (side == side[:, :1]).all(axis=1) & bool(side.size)
    suspects = zip(columns, is_suspect, strict=True)
    return [name for name, bad in suspects if (bad or name in y.source_names) and is_outcome(name)]


def refuse_outcome_columns(
    y: Outcome, columns: dict[str, Any], has_formula: bool, are_absorbed: Callable[..., list[bool]]
) -> None:
    """Raise, with the right way to ask the question, if there are such columns."""
    leaks = outcome_columns(y, columns, has_formula)
    if has_formula:  # on rows cut at every event, the exit time is the clock and gives nothing away
        is_clock = are_absorbed([columns[name] for name in leaks])
        leaks = [name for name, skip in zip(leaks, is_clock, strict=True) if not skip]
    names = listing(map(repr, leaks))
    if leaks and not has_formula:
        raise ValueError(
            "With no formula every column is a covariate, but the outcome's own time or event is "
            f"in {names}, or the subjects' id. Give a formula, or pass data.drop(columns={leaks})."
        )
    if leaks:
        raise ValueError(
            f"The outcome's own time or event is in {names}, which is not known until follow-up "
            "ends and so cannot be a covariate. For an effect of x that changes with time, use "
            "pieces, rows = st.split_at(y, data, cuts) and the term x:C(period). For a smooth "
            "change, cut at np.unique(y.time[y.event]), set rows['t'] = pieces.time, and fit "
            "st.cox(pieces, rows, 'x + x:log(t)')."
        )


def _numbers(column: Any) -> NDArray[Any]:
    return np.asarray(column.codes if isinstance(column, Category) else column)


def _splits(values: NDArray[Any], event: Flags) -> bool:
    """Whether one value marks just the events, or just the censorings."""
    if event.all() or not event.any():
        return False
    return any(((values == values[side.argmax()]) == side).all() for side in (event, ~event))


def _matches(values: NDArray[Any], time: Floats, event: Flags, fewest: int) -> bool:
    """Whether the values tell who had the event, or rise with the time of every event.

    Censored rows are left out of the second test, since splitting and horizons cut them short.
    """
    if event.sum() >= fewest and _splits(values, event):
        return True
    order = np.lexsort((values[event], time[event]))
    values, time = values[event][order], time[event][order]
    is_step = time[1:] > time[:-1]
    if not (values[1:] > values[:-1])[is_step].all():
        return False
    # Events tied with each other are in no order, so the largest tie is not evidence.
    return bool(len(time) - np.unique(time, return_counts=True)[1].max(initial=0) >= fewest)
