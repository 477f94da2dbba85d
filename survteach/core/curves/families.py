"""Curves from the normal and logistic distributions, and each family's curve from its η and σ."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from survteach.core.checks import Floats
from survteach.core.curves.parametric import ParametricCurve, WeibullCurve
from survteach.core.curves.predictions import SurvivalTime


def normal_hazard(z: Floats) -> Floats:
    """Return φ(z) / (1 − Φ(z)), even where both are too small to store."""
    hazard: Floats = np.sqrt(2 / np.pi) / special.erfcx(z / np.sqrt(2))
    return hazard


class LogNormalCurve(ParametricCurve):
    """S(t) = 1 − Φ(log(t / scale) / sigma). The scale is the median.

    The hazard starts at 0, rises, and falls back towards 0.

    Examples
    --------
    >>> curve = st.LogNormalCurve(sigma=1, scale=10)
    >>> round(curve.median(), 6), round(curve.mean(), 3)
    (10.0, 16.487)
    """

    def __init__(self, sigma: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(sigma=sigma, scale=scale)
        self._sigma, self._scale = self._parameters.values()

    def _z(self, times: Floats) -> Floats:
        return _log_ratio(times, self._scale) / self._sigma

    def _hazard(self, times: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            hazard = normal_hazard(self._z(times)) / (self._sigma * times)
        return np.where((times > 0) & (times < np.inf), hazard, 0)

    def _minus_log(self, times: Floats) -> Floats:
        return np.abs(special.log_ndtr(-self._z(times)))

    def _inverse(self, hazards: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self._scale * np.exp(-self._sigma * special.ndtri_exp(-hazards))

    def _area(self, tau: float) -> Floats:
        # The mean of min(T, limit), from those who fail before the limit and those who outlast it.
        z = self._z(np.array(tau))
        with np.errstate(over="ignore"):
            before = self._scale * np.exp(self._sigma**2 / 2 + special.log_ndtr(z - self._sigma))
        return np.asarray(before + np.nan_to_num(tau) * special.ndtr(-z))[:, 0]


class TruncatedNormalCurve(ParametricCurve):
    """A normal distribution with the part below zero cut off and the rest scaled up."""

    def __init__(self, centre: ArrayLike, spread: ArrayLike) -> None:
        super().__init__(centre=centre, spread=spread)
        self._centre, self._spread = self._parameters.values()
        self._log_kept = special.log_ndtr(self._centre / self._spread)

    def _hazard(self, times: Floats) -> Floats:
        with np.errstate(divide="ignore"):  # infinite at an infinite time
            return normal_hazard((times - self._centre) / self._spread) / self._spread

    def _minus_log(self, times: Floats) -> Floats:
        return self._log_kept - special.log_ndtr((self._centre - times) / self._spread)

    def _inverse(self, hazards: Floats) -> Floats:
        return self._centre - self._spread * special.ndtri_exp(self._log_kept - hazards)

    def _area(self, tau: float) -> Floats:
        def area_beyond(times: Floats | float) -> Floats:
            z = np.minimum((times - self._centre) / self._spread, 40)  # nothing is left by 40
            beyond: Floats = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * special.ndtr(-z)
            return self._spread * beyond

        return ((area_beyond(0) - area_beyond(tau)) / np.exp(self._log_kept))[:, 0]


SurvivalTime.curve_around = TruncatedNormalCurve


class LogLogisticCurve(ParametricCurve):
    """S(t) = 1 / (1 + (t / scale) ** shape). The scale is the median.

    With a shape above 1 the hazard rises and then falls. Otherwise it only falls, and the tail
    is so heavy that the mean is infinite.

    Examples
    --------
    >>> curve = st.LogLogisticCurve(shape=1, scale=10)
    >>> curve([10, 30]), curve.mean()
    (array([0.5 , 0.25]), inf)
    """

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape=shape, scale=scale)
        self._shape, self._scale = self._parameters.values()

    def _z(self, times: Floats) -> Floats:
        return _log_ratio(times, self._scale) * self._shape

    def _hazard(self, times: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            at_zero = self._shape / self._scale * 0.0 ** (self._shape - 1)
            return np.where(times > 0, self._shape * special.expit(self._z(times)) / times, at_zero)

    def _minus_log(self, times: Floats) -> Floats:
        return np.logaddexp(0, self._z(times))

    def _inverse(self, hazards: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            log_odds = hazards + np.log(-np.expm1(-hazards))
            times: Floats = self._scale * np.exp(log_odds / self._shape)
            return times

    def _area(self, tau: float) -> Floats:
        # The closed form is hypergeometric, and loses its digits near shape 1. A series does
        # not: S = 1 − u + u² − … in the odds u up to the median, and 1/u − 1/u² + … after it.
        power, z = 1 / self._shape, self._z(np.array(tau))
        is_whole = np.isinf(tau)
        early, late = np.minimum(z, 0), np.where(is_whole, 0, np.maximum(z, 0))
        area = np.zeros(z.shape)
        for k, sign in enumerate(_ALTERNATING):
            area += sign * np.exp((power + k) * early) / (power + k)
            area += sign * late * special.exprel((power - k - 1) * late)
        mean = np.where(power < 1, 1 / np.sinc(power), np.inf)
        return (self._scale * np.where(is_whole, mean, power * area))[:, 0]


# Euler's way to sum an alternating series: let the signs fade out. The error is below 2⁻⁵⁰.
_ALTERNATING = (-1) ** np.arange(50) * special.bdtrc(np.arange(50), 50, 0.5)


def _log_ratio(times: Floats, scale: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(times) - np.log(scale)


# The curve of T when log T = η + σ W, for each family's W.
CURVES: dict[str, Callable[[Any, Any], ParametricCurve]] = {
    "weibull": lambda eta, sigma: WeibullCurve(1 / sigma, np.exp(eta)),
    "exponential": lambda eta, sigma: WeibullCurve(1 / sigma, np.exp(eta)),
    "lognormal": lambda eta, sigma: LogNormalCurve(sigma, np.exp(eta)),
    "loglogistic": lambda eta, sigma: LogLogisticCurve(1 / sigma, np.exp(eta)),
}
TITLES = dict(zip(CURVES, ["Weibull", "Exponential", "Log-normal", "Log-logistic"], strict=True))
