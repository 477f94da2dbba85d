"""Long sums, made quickly and without losing digits."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from survteach.core.checks import Floats, Integers


def running_total(values: NDArray[Any]) -> NDArray[Any]:
    """Return the sum of the first 0, 1, 2, … values, or rows of values."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), dtype=values.dtype)
    values.cumsum(axis=0, out=totals[1:])
    return totals


def total_from_the_end(values: Floats) -> Floats:
    """Return the sum of each value and all that follow it: ``np.cumsum``, run backwards."""
    totals = np.empty(values.shape)
    values[..., ::-1].cumsum(axis=-1, out=totals[..., ::-1])  # a reversed result is slow to use
    return totals


def tally(places: Integers, amounts: Floats | None, size: int = 0) -> Floats:
    """``np.bincount`` in floats, of one line of amounts or of each of several, in one call."""
    if amounts is None or amounts.ndim == 1:
        return np.bincount(places, amounts, size).astype(float, copy=False)
    lines = len(amounts)
    cells = places if lines == 1 else (np.arange(0, lines * size, size)[:, None] + places).ravel()
    totals = np.bincount(cells, amounts.ravel(), lines * size)
    return totals.astype(float, copy=False).reshape(lines, size)


def in_blocks(count: int, length: int) -> list[slice]:
    """Divide so many rows or columns of this length into blocks that fit in the CPU's cache."""
    size = max(1, 40_000 // max(length, 1))
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def sum_of_squares(x: Floats, weights: Floats) -> Floats:
    """Σ w_i x_i x_iᵀ over the rows, a few thousand at a time, which fit in the CPU's cache."""
    total = np.zeros((x.shape[1],) * 2)
    for rows in in_blocks(len(x), 10):
        total += (x[rows].T * weights[rows]) @ x[rows]
    return total


def without_cancellation(
    add_up: Callable[[Floats], Floats], values: Floats, within: float = 0
) -> Floats:
    """Apply a sum that adds values and later subtracts them, without losing the small ones.

    Adding 1e20 to 1 and taking it away again leaves 0. So the values are rounded to a unit so
    coarse that their sums are exact, and what the rounding left is then summed in its turn. That
    goes on until the error is about ``within``, or by default far below the smallest value.
    """
    sizes = np.abs(values)
    size = sizes.sum()
    within = within or 1e-11 * (sizes.min(initial=np.inf) or sizes[sizes > 0].min(initial=np.inf))
    sums = []
    while 1e16 * within < size < 1e307:
        coarse = values + 4 * size  # beside so large a number there is no room for the last bits
        coarse -= 4 * size
        sums.append(add_up(coarse))
        values = np.subtract(values, coarse, out=coarse)
        size = np.abs(values, out=sizes).sum()
    return reduce(np.add, [*sums, add_up(values)])


def without_sliver(at_risk: Floats, leaving: Floats) -> Floats:
    """Where everyone leaves, make the two sums of weights equal, whatever rounding has done."""
    return np.where(at_risk - leaving < 1e-12 * at_risk, leaving, at_risk)


def on_one_thread(cells: int) -> AbstractContextManager[Any]:
    """Keep numpy's matrix products on one thread, if they are large enough to be given more.

    Ours are long and thin, and gain little from more. On a busy computer the threads wait for
    one another, and a fit takes five times as long.
    """
    return _thread_pools().limit(limits=1, user_api="blas") if cells > 5000 else nullcontext()


_thread_pools = cache(ThreadpoolController)
