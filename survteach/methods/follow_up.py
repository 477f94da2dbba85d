"""Rearranging follow-up, so that no covariate is used before it is known."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core import checks
from survteach.core.checks import Floats, Integers
from survteach.core.formula.columns import find_column
from survteach.core.numerics.ranks import rank_times, repeats
from survteach.core.outcome import Outcome, check_outcome
from survteach.core.regression.design import MAX_CELLS, as_table, check_new_column
from survteach.core.regression.leaks import ADDED_ID, outcome_columns
from survteach.core.steps import is_past

MAX_ROWS = 20_000_000


def cut_rows(y: Outcome, row: Integers, entry: Floats, time: Floats) -> Outcome:
    """Return the pieces (entry, time] of these rows. Only a row's last piece keeps its event."""
    is_last = np.diff(row, append=len(y)) > 0
    return Outcome(time, y.event[row] & is_last, entry)


def repeated_rows(table: pd.DataFrame, counts: Integers) -> tuple[Integers, Integers]:
    """Return the row and the number of each piece, unless there would be too many."""
    checks.check_size(rows := int(counts.sum()), MAX_ROWS, "rows", "Use fewer cuts.")
    checks.check_size(rows * table.shape[1], MAX_CELLS, "cells", "Use fewer cuts or columns.")
    return repeats(counts)


def split_at(
    y: Outcome, data: pd.DataFrame, cuts: ArrayLike, name: str = "period", id: str = "id"
) -> tuple[Outcome, pd.DataFrame]:
    """Split follow-up into (entry, exit] rows at fixed times, as R's ``survSplit`` does.

    The risk sets stay the same, so no estimate changes until a model uses the new column.

    Parameters
    ----------
    y : Outcome
    data : DataFrame
        Copied to every piece of a row. Its own time and event columns then describe the whole
        row, so a formula refuses them. Take those of the pieces from the new outcome.
    cuts : number, list or array
        In increasing order.
    name : str
        The new column: 0 up to the first cut, 1 from there to the second, and so on.
    id : str
        The column that names the subject. If there is none, it is made from the index, and
        models do not take it for a covariate.

    Returns
    -------
    Outcome, DataFrame

    Examples
    --------
    >>> import pandas as pd
    >>> y, rows = st.split_at(st.Outcome.parse("3, 12"), pd.DataFrame({"age": [50, 60]}), [5, 10])
    >>> y
    4 rows, 2 events: (0, 3], (0, 5+], (5, 10+], (10, 12]
    >>> rows["id"].tolist(), rows["period"].tolist()
    ([0, 1, 1, 1], [0, 0, 1, 2])
    """
    table = _subjects(y, data, id, name)
    breaks = checks.as_amounts(np.atleast_1d(cuts), "cuts")
    if (np.diff(breaks) <= 0).any():
        raise ValueError("cuts must be increasing, with none repeated. Use np.unique(cuts).")
    entry, time, breaks = _aligned(y, breaks)
    first = np.searchsorted(breaks, entry, side="right")
    pieces = np.searchsorted(breaks, time, side="left") - first + 1
    row, piece = repeated_rows(table, pieces)
    period = first[row] + piece
    edges = np.concatenate([[0], breaks, [np.inf]])
    begin, end = np.maximum(entry[row], edges[period]), np.minimum(time[row], edges[period + 1])
    return _pieces(y, table, id, row, begin, end), _copies(table, row, name, period)


def split_at_switch(
    y: Outcome, data: pd.DataFrame, switch: ArrayLike, name: str = "switched", id: str = "id"
) -> tuple[Outcome, pd.DataFrame]:
    """Split each subject's follow-up at their own time, such as the day of a transplant.

    Parameters
    ----------
    y, data, id
        As for ``split_at``.
    switch : list, array or Series
        When each subject switched, on the outcome's clock; NaN or infinity for never.
    name : str
        The new column: 0 up to and including the switch, and 1 after it. So an event at the
        very time of the switch counts as before it. If it came after, move the switch earlier.

    Returns
    -------
    Outcome, DataFrame

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> data = pd.DataFrame({"wait": [np.nan, 4]})
    >>> y, rows = st.split_at_switch(st.Outcome.parse("3, 12"), data, data["wait"], "treated")
    >>> y, rows["treated"].tolist()
    (3 rows, 2 events: (0, 3], (0, 4+], (4, 12], [0, 0, 1])
    """
    table = _subjects(y, data, id, name)
    entry, time, when = _aligned(y, _as_switch(switch, y, table))
    when = np.clip(when, entry, time)
    row, after = np.nonzero(np.column_stack([entry < when, when < time]))
    begin, end = np.where(after, when[row], entry[row]), np.where(after, time[row], when[row])
    return _pieces(y, table, id, row, begin, end), _copies(table, row, name, after)


def split_at_visits(
    y: Outcome,
    data: pd.DataFrame,
    visits: pd.DataFrame,
    time: str,
    id: str = "id",
    carry_forward: bool = False,
) -> tuple[Outcome, pd.DataFrame]:
    """Make start–stop rows that hold each subject's latest measurements, as R's ``tmerge`` does.

    A value applies strictly after its visit, until the next. Before the first it is missing.

    Parameters
    ----------
    y, data, id
        As for ``split_at``, with one row for each subject.
    visits : DataFrame
        A row for each visit, with the subject's ``id``, the ``time`` and the measurements.
    time : str
        The column of ``visits`` that says when each was, on the outcome's clock.
    carry_forward : bool
        Fill a measurement that a visit lacks with its last known value, however old.

    Examples
    --------
    >>> import pandas as pd
    >>> visits = pd.DataFrame({"id": [7, 7, 7], "day": [0, 4, 12], "bili": [1.0, 2.5, 9.0]})
    >>> y, rows = st.split_at_visits(st.Outcome([12], [1]), visits[["id"]][:1], visits, "day")
    >>> y, rows["bili"].tolist()
    (2 rows, 1 event: (0, 4+], (4, 12], [1.0, 2.5])
    """
    table, visits = _subjects(y, data, id, None), as_table(visits)
    is_repeated = table[id].duplicated().to_numpy()
    checks.refuse_rows(is_repeated, table, f"{id!r} is repeated", "Give one row each.")
    if shared := checks.listing(repr(name) for name in visits if name != id and name in table):
        raise ValueError(f"Both data and visits have {shared}. Keep each in one.")
    owner = pd.Index(table[id]).get_indexer(pd.Index(checks.as_column(find_column(visits, id), id)))
    if (owner < 0).all():
        raise ValueError(
            f"No visit's {id!r} is in data. Is one of them text, and the other numbers?"
        )
    when = checks.as_amounts(find_column(visits, time), f"The column {time!r} of visits")
    twice = pd.MultiIndex.from_arrays([owner, when]).duplicated() & (owner >= 0)
    checks.refuse_rows(twice, visits, "A subject has a second visit at one time", "Keep only one.")
    entry, end, merged = _aligned(y, when)

    # A piece starts at each entry and each visit. Those that a later one covers have no length.
    row = np.append(np.arange(len(y)), owner)
    source = np.append(np.full(len(y), -1), range(len(when)))
    begin = np.append(entry, np.maximum(merged, entry[owner]))
    order = np.lexsort((np.append(np.full(len(y), -1), when), row))
    order = order[(row[order] >= 0) & (begin[order] < end[row[order]])]
    row, begin = row[order], begin[order]
    stop = np.where(np.diff(row, append=-1) == 0, np.roll(begin, -1), end[row])
    measured = visits.drop(columns=id).reset_index(drop=True)
    if carry_forward:
        measured = measured.iloc[np.argsort(when)].groupby(pd.Series(owner)).ffill()
    kept = begin < stop
    measured = measured.reindex(source[order][kept]).reset_index(drop=True)
    rows = table.iloc[row[kept]].reset_index(drop=True).join(measured)
    return _pieces(y, table, id, row[kept], begin[kept], stop[kept]), rows


def landmark(
    y: Outcome,
    data: pd.DataFrame,
    time: float,
    switch: ArrayLike | None = None,
    name: str = "switched",
    horizon: float | None = None,
    id: str = "id",
) -> tuple[Outcome, pd.DataFrame]:
    """Keep those still followed just after a landmark time, and restart the clock there.

    Parameters
    ----------
    y, data, id
        As for ``split_at``, with one row for each subject.
    time : float
        The landmark. Subjects who have left by then, or who enter later, are left out.
    switch, name : optional
        As for ``split_at_switch``. The new column is 1 for those who had switched by the
        landmark. A later switch is ignored, since it was not known then.
    horizon : float, optional
        Censor everyone this long after the landmark.

    Returns
    -------
    Outcome, DataFrame
        The rows keep their index labels.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"wait": [1, 4, 8]})
    >>> y, rows = st.landmark(st.Outcome.parse("3, 12, 9+"), data, 5, data["wait"])
    >>> y, rows["switched"].tolist()
    (2 subjects, 1 event: 7, 4+, [1, 0])
    """
    table = _subjects(y, data, id, None if switch is None else name)
    time = checks.as_positive(time, "time")
    advice = "Pass one row for each subject, as before any splitting, and use switch=."
    checks.refuse_rows(table[id].duplicated().to_numpy(), table, f"{id!r} is repeated", advice)
    if switch is not None:
        table[name] = (~is_past(_as_switch(switch, y, table), time)).astype(int)
    kept = is_past(y.time, time) & ~is_past(0.0 if y.entry is None else y.entry, time)
    if not kept.any():
        raise ValueError(f"Nobody is being followed just after {time:g}. Choose another landmark.")
    limit = np.inf if horizon is None else checks.as_positive(horizon, "horizon")
    since = pd.Series(np.minimum(y.time - time, limit), table.index)
    event = y.event & ~is_past(y.time, time + limit)
    return _remembering(y, table, id, Outcome(since[kept], event[kept])), table[kept]


def _remembering(y: Outcome, table: pd.DataFrame, id: str, new: Outcome) -> Outcome:
    """Tell the new outcome which columns hold the old one, which it could no longer recognise."""
    columns = {
        str(name): column.to_numpy(float, na_value=np.nan)
        if column.dtype.kind in "biuf"
        else pd.factorize(column.astype(str))[0]
        for name, column in table.items()
    }
    names = (*y.source_names, *outcome_columns(y, columns, has_formula=True), id)
    return new._with(source_names=names)


def _pieces(
    y: Outcome, table: pd.DataFrame, id: str, row: Integers, begin: Floats, end: Floats
) -> Outcome:
    """Cut the rows, and say whose each piece is, so that robust errors are by subject."""
    pieces = _remembering(y, table, id, cut_rows(y, row, begin, end))
    weighting = pieces.weighting.by_subject(pd.factorize(table[id])[0][row])
    return pieces._with(weighting=weighting._with(id_column=id))


def _subjects(y: Outcome, data: pd.DataFrame, id: str, name: str | None) -> pd.DataFrame:
    """Return a copy of the table, with a column that names each row's subject."""
    check_outcome(y)
    table = as_table(data).copy()
    y.check_matches(table, "data")
    if id not in table:
        advice = "Name the column that identifies subjects with id=, or reset_index(drop=True)."
        checks.refuse_rows(table.index.duplicated(), None, "The index of data is repeated", advice)
        table.insert(0, id, table.index.to_numpy())
        table.attrs[ADDED_ID] = id
    checks.as_column(table[id], f"The column {id!r}")
    check_new_column(table, name)
    return table


def _as_switch(switch: Any, y: Outcome, table: pd.DataFrame) -> Floats:
    if np.ndim(switch) != 1:
        raise ValueError("switch must hold a time for each row, such as data['a column'].")
    checks.matching_index(switch, "switch", len(y), table.index)
    values = np.asarray(switch)
    never = pd.isna(values)
    if pd.api.types.infer_dtype(values[~never]).startswith(("date", "timedelta")):
        raise ValueError(
            "switch holds dates or durations, but must hold numbers on the outcome's clock. For "
            "days, use (date - start) / pd.Timedelta(days=1), which leaves NaN for never."
        )
    if values.dtype.kind != "b":  # flags go on to be refused
        known = values if values.dtype.kind == "f" else values.astype(object)
        values = np.where(never, np.inf, known)
    return checks.as_amounts(pd.Series(values, table.index), "switch", infinite=True)


def _aligned(y: Outcome, cuts: Floats) -> list[Floats]:
    """Return entries, exits and cuts with near-ties merged, so that no piece is a sliver."""
    advice = "The row (0, 0] would be empty. Add a little to those times, or a day to every time."
    y.refuse(y.time == 0, "time is zero", advice)
    entry = np.zeros(len(y)) if y.entry is None else y.entry
    times, ranks = rank_times(np.concatenate([entry, y.time, cuts.clip(max=y.time.max())]))
    return np.split(times[ranks], [len(y), 2 * len(y)])


def _copies(table: pd.DataFrame, row: Integers, name: str, values: Integers) -> pd.DataFrame:
    return table.iloc[row].reset_index(drop=True).assign(**{name: values})
