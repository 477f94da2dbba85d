"""Put times in order once, so that every method afterwards only has to count."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from survteach.core.checks import TOLERANCE, Floats, Integers


def rank(values: NDArray[Any], tolerance: float = 0) -> tuple[NDArray[Any], Integers]:
    """Return the distinct values in order, and each value's place among them.

    This is ``np.unique(values, return_inverse=True)``, which would take most of a large fit's time.
    A gap below ``tolerance`` times the mean distinct value is no gap: the smaller stands for both.
    """
    if values.min() >= 0 and values.max() < 4 * len(values) + 10_000 and values[0] % 1 == 0:
        whole = values.astype(np.intp, copy=False)
        if whole is values or (whole == values).all():  # tallying whole days beats sorting
            seen = np.bincount(whole) > 0
            distinct, place = seen.nonzero()[0].astype(values.dtype), seen.cumsum() - 1
            if tolerance:
                distinct, merged = _number(distinct, tolerance)
                place = merged[place]
            return distinct, place.take(whole)
    if _is_sorted(values):
        return _number(values, tolerance)
    ordered, rows = sort_with_rows(values)
    distinct, in_order = _number(ordered, tolerance)
    place = np.empty_like(rows)
    place[rows] = in_order
    return distinct, place


def rank_times(times: Floats) -> tuple[Floats, Integers]:
    """Rank times, merging those that differ by rounding error alone into the smallest of them.

    R's rule also merges any gap below 1.5e-8, whatever the unit. Only its relative rule is used
    here, so that a change of unit never changes which times are tied.
    """
    return rank(times, TOLERANCE)


def number_labels(labels: Any) -> tuple[Integers, list[Any]]:
    """Number labels in sorted order, or a categorical's own; return the numbers and the labels."""
    if labels.dtype.kind == "i" and len(labels):
        found, numbers = rank(np.asarray(labels))  # twice as fast as hashing
        return numbers, found.tolist()
    codes, levels = pd.Series(labels, copy=False).factorize(sort=True)
    return codes, levels.tolist()


def sort_with_rows(values: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """Return the values in order, and the row that each came from.

    numpy sorts numbers much faster than it sorts rows by them. So each value's last few bits are
    overwritten with its row number, and a second, easy sort puts right what that disturbed.
    """
    row_bits = 2 ** len(values).bit_length() - 1
    rows = values.astype(float, copy=False).view(np.int64) & ~row_bits
    rows |= np.arange(len(values))
    rows.sort()
    rows &= row_bits
    ordered = values.take(rows)
    if not _is_sorted(ordered):
        repair = np.argsort(ordered, kind="stable")
        return ordered.take(repair), rows.take(repair)
    return ordered, rows


def _is_sorted(values: NDArray[Any]) -> bool:
    return not (values[1:] < values[:-1]).any()


def _number(ordered: NDArray[Any], tolerance: float) -> tuple[NDArray[Any], Integers]:
    is_new = np.append(True, ordered[1:] != ordered[:-1])
    if tolerance:
        np.greater(np.diff(ordered), tolerance * ordered[is_new].mean(), out=is_new[1:])
    place = is_new.astype(np.intp)
    place[0] = 0
    return ordered[is_new], np.cumsum(place, out=place)


def grouped(codes: Integers) -> list[tuple[int, Integers | slice]]:
    """Return each code that occurs, with its rows."""
    if len(codes) and codes.min() == codes.max():
        return [(int(codes[0]), slice(None))]
    small = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # which numpy sorts by counting
    each = np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(codes)))
    return [(code, rows) for code, rows in enumerate(each) if len(rows)]


def repeats(counts: Integers) -> tuple[Integers, Integers]:
    """Repeat each row so many times; return each copy's row, and its rank among that row's copies.

    Examples
    --------
    >>> repeats(np.array([2, 0, 3]))
    (array([0, 0, 2, 2, 2]), array([0, 1, 0, 1, 2]))
    """
    row = np.arange(len(counts)).repeat(counts)
    return row, np.arange(len(row)) - (counts.cumsum() - counts)[row]
