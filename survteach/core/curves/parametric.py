"""Smooth survival curves, given by a formula and known for all time."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from survteach.core.checks import Floats, Integers, as_amounts, check_choice
from survteach.core.curves.predictions import SurvivalTime
from survteach.core.curves.survival import TAIL_RULES, SurvivalCurve
from survteach.core.steps import plain


class ParametricCurve(SurvivalCurve):
    """A smooth curve, which has a hazard and a density and needs no tail rule.

    A family supplies the hazard, the cumulative hazard, its inverse, and the area.
    """

    has_steps = False

    def __init__(self, **parameters: ArrayLike) -> None:
        given = np.broadcast_arrays(*(np.asarray(value) for value in parameters.values()))
        self._parameters = {
            name: as_amounts(np.atleast_1d(value), name)[:, None]
            for name, value in zip(parameters, given, strict=True)
        }
        for name, values in self._parameters.items():
            if name != "centre" and not values.all():
                raise ValueError(f"{name} must be above zero.")
        batch = given[0].shape if parameters else ()
        super().__init__([], np.empty((*batch, 0)), end=np.inf, check=False)

    @property
    def values(self) -> Floats:
        """A smooth curve has no steps to list."""
        raise AttributeError("A smooth curve has no steps. Call it at some times: curve(times).")

    @property
    def parameters(self) -> dict[str, Any]:
        """The numbers that define the curve, by name; for a batch, an array of each."""
        return {name: self._shaped(value[:, 0].copy()) for name, value in self._parameters.items()}

    def hazard(self, times: ArrayLike) -> Any:
        """Return h at the times."""
        return self._read(self._hazard, times)

    def density(self, times: ArrayLike) -> Any:
        """Return f = h × S at the times."""
        survival = self(times)
        return plain(np.where(survival > 0, self.hazard(times), 0) * survival)

    def inverse_cumulative_hazard(self, hazards: ArrayLike) -> Any:
        """Return the times at which H reaches these values."""
        return self._read(self._inverse, hazards)

    def mean(self, tail: str | None = None) -> Any:
        """Return the whole area under the curve. The formula supplies the tail."""
        check_choice(tail, (None, *TAIL_RULES), "tail")
        return self._typed(self._area(np.inf), SurvivalTime)

    def _hazard(self, times: Floats) -> Floats:
        raise NotImplementedError

    def _inverse(self, hazards: Floats) -> Floats:
        raise NotImplementedError

    def _survival(self, times: Floats) -> Floats:
        return np.exp(-self._minus_log(times))

    def _time_to_reach(self, height: float, midpoint: bool) -> Floats:
        return self._inverse(np.array([-np.log(height)]))[:, 0]

    def _take(self, rows: Integers) -> Self:
        return type(self)(**{name: value[rows, 0] for name, value in self._parameters.items()})

    def _raised_to(self, ratios: Floats) -> SurvivalCurve:
        raise ValueError(
            f"The baseline must be a step or Weibull curve, not {type(self).__name__}."
        )

    def _heading(self) -> str:
        return type(self).__name__ + (f" for {len(self):,} subjects" if len(self) != 1 else "")

    def _table(self) -> pd.DataFrame:
        parameters = {name: value[:, 0] for name, value in self._parameters.items()}
        table = pd.DataFrame(parameters | {"mean": self._area(np.inf)}, self.index)
        return pd.concat([table, self._quartiles()], axis=1)


class WeibullCurve(ParametricCurve):
    """S(t) = exp(−(t / scale) ** shape). Shape 1 is the exponential, with hazard 1 / scale.

    Examples
    --------
    >>> st.WeibullCurve(shape=1, scale=10).mean()
    10.0
    >>> st.WeibullCurve(shape=2, scale=10).parameters
    {'shape': 2.0, 'scale': 10.0}
    >>> st.WeibullCurve(shape=2, scale=10).hazard([5, 10])
    array([0.1, 0.2])
    """

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape=shape, scale=scale)
        self._shape, self._scale = self._parameters.values()

    def _total_hazard(self, times: Floats) -> Floats:
        shapes, place = np.unique(self._shape[:, 0], return_inverse=True)
        if len(shapes) == len(self) or not 0 < (last := times.max()) < np.inf:
            return super()._total_hazard(times)
        # H(t) = H(last) × (t / last) ** shape, so each shape needs only one sum over the times.
        return self._minus_log(last)[:, 0] * WeibullCurve(shapes, last)._total_hazard(times)[place]

    def _hazard(self, times: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):  # a hazard can be infinite
            return self._shape / self._scale * (times / self._scale) ** (self._shape - 1)

    def _minus_log(self, times: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (times / self._scale) ** self._shape

    def _inverse(self, hazards: Floats) -> Floats:
        return self._scale * hazards ** (1 / self._shape)

    def _area(self, tau: float) -> Floats:
        power, hazard = 1 / self._shape, self._minus_log(np.array(tau))
        # Two forms of one integral. With an extreme shape, each fails where the other is used.
        with np.errstate(all="ignore"):
            early = tau * special.hyp1f1(power, 1 + power, -np.minimum(hazard, power))
            late = self._scale * special.gamma(1 + power) * special.gammainc(power, hazard)
        area: Floats = np.where(hazard < power, early, late)[:, 0]
        return area

    def _raised_to(self, ratios: Floats) -> SurvivalCurve:
        shape, scale = self._shape.item(), self._scale.item()
        return WeibullCurve(shape, scale * ratios ** (-1 / shape))


class PiecewiseCurve(ParametricCurve):
    """A single curve whose hazard is constant between breaks.

    Parameters
    ----------
    breaks : list or array
        The times at which the hazard changes, in increasing order.
    hazards : list or array
        The hazard before the first break and after each: one more than there are breaks.

    Examples
    --------
    >>> st.PiecewiseCurve(breaks=[2], hazards=[0.5, 0.1]).cumulative_hazard([1, 2, 12])
    array([0.5, 1. , 2. ])
    """

    def __init__(self, breaks: ArrayLike, hazards: ArrayLike) -> None:
        super().__init__()
        self._starts: Floats = np.append(0, as_amounts(breaks, "breaks"))
        self._rates = as_amounts(hazards, "hazards")
        if len(self._rates) != len(self._starts) or not self._rates.all():
            raise ValueError("hazards needs one value more than breaks, and each above zero.")
        if (np.diff(self._starts) <= 0).any():
            raise ValueError("breaks must be above zero and increasing.")
        self._so_far: Floats = np.append(0, np.cumsum(self._rates[:-1] * np.diff(self._starts)))

    @property
    def parameters(self) -> dict[str, Any]:
        """The breaks and the hazards."""
        return {"breaks": self._starts[1:].copy(), "hazards": self._rates.copy()}

    def _hazard(self, times: Floats) -> Floats:
        return self._rates[None, np.searchsorted(self._starts, times, side="right") - 1]

    def _minus_log(self, times: Floats) -> Floats:
        j = np.searchsorted(self._starts, times, side="right") - 1
        return np.atleast_2d(self._so_far[j] + self._rates[j] * (times - self._starts[j]))

    def _inverse(self, hazards: Floats) -> Floats:
        j = np.searchsorted(self._so_far, hazards, side="right") - 1
        return np.atleast_2d(self._starts[j] + (hazards - self._so_far[j]) / self._rates[j])

    def _area(self, tau: float) -> Floats:
        survival = self._survival(np.append(self._starts, np.inf).clip(max=tau))
        area: Floats = (-np.diff(survival) / self._rates).sum(axis=1)
        return area

    def _raised_to(self, ratios: Floats) -> SurvivalCurve:
        if ratios.ndim:
            return super()._raised_to(ratios)
        return PiecewiseCurve(self._starts[1:], self._rates * ratios)

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame({"from": self._starts, "hazard": self._rates})
