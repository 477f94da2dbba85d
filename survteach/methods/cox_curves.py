"""The curves that a Cox model predicts, and their uncertainty."""

from typing import Any, Self

import numpy as np

from survteach import display
from survteach.core.checks import Floats, Integers
from survteach.core.curves.proportional import ProportionalCurves
from survteach.core.curves.with_errors import CurveWithErrors, checked_interval
from survteach.core.numerics.ranks import grouped


class CoxCurves(ProportionalCurves, CurveWithErrors):
    """Predicted curves, whose ``std_error`` and ``interval`` allow for both β and the baseline.

    With ``weights`` or ``cluster``, both parts are robust.
    """

    def __init__(
        self, fitted: Any, x: Floats, eta: Any, codes: Integers, interval: str, level: float
    ) -> None:
        super().__init__(fitted.by_stratum, codes, np.exp(eta))
        self._fitted, self._x = fitted, np.atleast_2d(x)
        self._interval, self.level = checked_interval(interval, level)

    def plot(
        self, ax: display.Axes | None = None, band: bool = True, **options: Any
    ) -> display.Axes:
        """Draw each curve with its band. Options go to ``plot.survival``."""
        ax = display.plot.survival(self, ax=ax, **options)
        for number, curve in enumerate(self if band else []):
            colour = display.plot.line_style(number)["color"]
            display.plot.draw_band(ax, curve, ax.get_xlim()[1], colour)
        return ax

    def _log_variance(self, times: Floats) -> Floats:
        variance = np.zeros((len(self), len(times)))
        for code, rows in grouped(self.stratum):
            variance[rows] = self._fitted.variance(times, code, self._x[rows])
        with np.errstate(over="ignore"):  # only where S is 0, which has no error anyway
            return variance * self.ratios[:, None] * self.ratios[:, None]

    def _take(self, rows: Integers) -> Self:
        return super()._take(rows)._with(_x=np.atleast_2d(self._x[rows]))
