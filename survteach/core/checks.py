"""Turn what users pass into clean arrays, or say what is wrong with it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | None

# R's tolerance: numbers closer than this, relative to their size, differ by rounding alone.
TOLERANCE = float(np.sqrt(np.finfo(float).eps))

MOST_CELLS = 100_000_000  # in one table of results, such as subjects × times: 800 MB


def listing(items: Iterable[object], most: int = 6) -> str:
    """Join the first few items with commas."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


def index_of(values: object) -> "pd.Index[Any] | None":
    """Return the labels of the rows of a table, an outcome or a prediction, if it has any."""
    index = getattr(values, "index", None)
    return index if isinstance(index, pd.Index) else None


def refuse_rows(bad: Flags, source: object, problem: str, advice: str) -> None:
    """Raise if any row is bad, naming the rows by label when their source has labels."""
    if not bad.any():
        return
    if (index := index_of(source)) is not None:
        rows = listing(index[bad]) + " (by index label)"
    else:
        rows = listing(np.flatnonzero(bad)) + " (counting from 0)"
    raise ValueError(f"{problem} in {'row' if bad.sum() == 1 else 'rows'} {rows}. {advice}")


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Say where an error arose, such as in which group."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def as_column(values: Any, name: str) -> NDArray[Any]:
    """Return one value for each row, with none missing."""
    column = np.asarray(values)
    if column.ndim != 1:
        raise ValueError(
            f"{name} must be a list, array or Series with one value for each row, such as "
            f"data['a column'], but it is a {type(values).__name__} of shape {column.shape}."
        )
    missing = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else pd.isna(column)
    if column.dtype.kind == "U":  # numpy has turned a NaN among strings into the word "nan"
        missing = pd.isna(np.asarray(values, dtype=object))
    refuse_rows(missing, values, f"{name} is missing", "Fill in those rows, or drop them first.")
    return column


def as_floats(numbers: NDArray[Any]) -> Floats:
    """Return a copy in double precision. A float32 0.1 becomes 0.1, and not 0.10000000149."""
    exact = numbers.astype(float)
    if numbers.dtype != np.float32:
        return exact
    with np.errstate(all="ignore"):  # zero has no digits
        shift = 10 ** (6 - np.floor(np.log10(np.abs(exact))))
        seven_digits = np.round(exact * shift) / shift
    return np.where(seven_digits.astype(np.float32) == numbers, seven_digits, exact)


def is_number(value: object) -> bool:
    """Whether this is one plain number. To numpy, a duration is a kind of integer."""
    return isinstance(value, int | float | np.number) and not isinstance(value, np.timedelta64)


def as_amounts(values: ArrayLike, name: str, infinite: bool = False) -> Floats:
    """Return a new column of numbers, none negative, and finite unless ``infinite`` is set."""
    column = as_column(values, name)
    kind = pd.api.types.infer_dtype(column)
    if kind not in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        advice = "Convert it with pd.to_numeric."
        if kind.startswith(("date", "timedelta")):
            advice = "For days, use duration / pd.Timedelta(days=1), where duration = end - start."
        elif kind == "boolean":
            advice = "Are the arguments in the right order?"
        raise ValueError(f"{name} must hold numbers, but it holds {kind} values. {advice}")
    amounts = as_floats(column)
    if not infinite:
        refuse_rows(np.isinf(amounts), values, f"{name} is infinite", "Every value must be finite.")
    refuse_rows(amounts < 0, values, f"{name} is negative", "Every value must be zero or more.")
    return amounts


def as_positive(value: float, name: str) -> float:
    """Return a single finite number above zero."""
    if not is_number(value) or not 0 < value < np.inf:
        raise ValueError(f"{name} must be one finite number above zero, not {value!r}.")
    return float(as_floats(np.array(value)))


def as_proportion(value: float, name: str) -> float:
    """Return a single number strictly between 0 and 1."""
    if not is_number(value) or not 0 < value < 1:
        raise ValueError(f"{name} must lie between 0 and 1 (0.95 for 95%), not {value!r}.")
    return float(value)


def check_size(count: float, most: int, what: str, advice: str) -> None:
    """Raise, before any memory is asked for, if a request is past one of the stated limits."""
    if count > most:
        raise ValueError(f"That makes {count:,.0f} {what}, and the limit is {most:,}. {advice}")


def check_cells(subjects: int, times: int) -> None:
    """Raise if a table of subjects × times would be too large to hold."""
    what = f"numbers ({subjects:,} subjects × {times:,} times)"
    check_size(subjects * times, MOST_CELLS, what, "Use fewer times, or some subjects at a time.")


def check_choice(value: object, options: Collection[object], name: str) -> None:
    """Raise unless the value is one of the options."""
    if value not in list(options):
        raise ValueError(f"{name} must be one of {listing(map(repr, options), 12)}, not {value!r}.")


def matching_index(
    values: Any, name: str, length: int, index: "pd.Index[Any] | None"
) -> "pd.Index[Any] | None":
    """Check that values can be paired with the times row by row; return the labels, if any."""
    if len(values) != length:
        raise ValueError(f"{name} has {len(values)} rows but there are {length} times.")
    if (own := index_of(values)) is None:
        return index
    if index is not None and not own.equals(index):
        raise ValueError(
            f"The index of {name} differs from the index of the times, so their rows may be "
            "different subjects. Take both from the same table after any sorting or filtering, "
            "or call reset_index(drop=True) on both to pair them by position."
        )
    return own


def shared_index(length: int, index: "pd.Index[Any] | None", **columns: Any) -> Any:
    """The same for each of several columns, but for those that were not given."""
    for name, values in columns.items():
        index = index if values is None else matching_index(values, name, length, index)
    return index


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array, so that a result cannot be changed by accident."""
    array.setflags(write=False)
    return array


def as_cuts(cuts: ArrayLike) -> Floats:
    """Return the ends of some periods, of which the first starts at zero."""
    ends = as_amounts(np.atleast_1d(cuts), "cuts")
    if len(ends) == 0 or (np.diff(ends, prepend=0) <= 0).any():
        raise ValueError(
            "cuts are the ends of the periods, so they must be increasing and above zero, as in "
            "[365, 730]. Leave out the 0 at which the first period starts."
        )
    return ends
