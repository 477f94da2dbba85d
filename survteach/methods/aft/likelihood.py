"""One likelihood for every family of AFT model and every kind of censoring."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from survteach.core.checks import MOST_CELLS, TOLERANCE, Floats, Integers, check_size
from survteach.core.numerics.sums import in_blocks, sum_of_squares, tally
from survteach.core.outcome import IntervalOutcome
from survteach.core.regression.newton import Likelihood


class Family(NamedTuple):
    """What the likelihood needs to know about W in log T = η + σ W."""

    # log f(z) for an event and log S(z) otherwise, with the first two derivatives in z
    terms: Callable[[Floats, Any], tuple[Floats, Floats, Floats]]
    log_cdf: Callable[[Floats], Floats]


@np.errstate(all="ignore")  # the form that is not used may overflow
def log_probability_between(family: Family, a: Floats, b: Floats) -> Floats:
    """Return log P(a < W ≤ b), which is log(S(a) − S(b)) and also log(F(b) − F(a)).

    Early on, both values of S round to 1, and late on both values of F do. So use the smaller.
    """
    is_early = a + b < 0
    larger = np.where(is_early, family.log_cdf(b), family.terms(a, False)[0])
    smaller = np.where(is_early, family.log_cdf(a), family.terms(b, False)[0])
    log_probability: Floats = larger + np.log(-np.expm1(smaller - larger))
    return log_probability


class AFTLikelihood:
    """log T = x β + σ W, where each row has the log σ of its stratum, γ[stratum].

    Parameters without any γ fix σ at 1.
    """

    def __init__(self, family: Family, y: IntervalOutcome, x: Floats, stratum: Integers) -> None:
        self.family, self.weighting, self.x, self.stratum = family, y.weighting, x, stratum
        self.y, self.strata = y, int(stratum.max()) + 1
        width = y.upper - y.lower
        # S(a) − S(b) cancels in a very short interval, where density × width is as good as exact.
        self.event = width <= 1e-5 * y.lower
        is_short = self.event & (width > TOLERANCE * y.lower)
        self.log_width = np.log(width, out=np.zeros(len(y)), where=is_short)
        with np.errstate(divide="ignore"):
            self.log_lower = np.log(np.where(self.event, y.lower + width / 2, y.lower))
        self.is_between = ~self.event & np.isfinite(y.upper)

    def __call__(self, parameters: Floats) -> Likelihood:
        """Return the log likelihood of (β, γ), with its score and information."""
        rows = self.contributions(parameters)
        if not self.weighting.is_plain:
            rows *= self.weighting.total
        value, by_eta, by_scale, eta_eta, eta_scale, scale_scale = rows
        score = np.append(by_eta @ self.x, self._by_stratum(by_scale))[: len(parameters)]
        information = -self._matrix(eta_eta, eta_scale, scale_scale, len(parameters))
        return Likelihood(float(value.sum()), score, information)

    def of_some_rows(self, rows: slice) -> "AFTLikelihood":
        """The same model of fewer rows, for a first guess."""
        if np.bincount(self.stratum[rows], minlength=self.strata).min() < 100:
            raise ValueError("A stratum is too small for a guess.")
        x = np.asfortranarray(self.x[rows])
        return AFTLikelihood(self.family, self.y[rows], x, self.stratum[rows])

    def score_variance(self, parameters: Floats) -> Floats:
        """Return Σ u uᵀ, where u is a subject's weighted contribution to the score."""
        (by_eta, by_scale), size = self.contributions(parameters)[1:3], len(parameters)
        if self.weighting.clusters is not None:
            cells = len(by_eta) * size
            check_size(cells, MOST_CELLS, "numbers (rows × parameters)", "Merge strata.")
            by_stratum = np.eye(self.strata)[self.stratum] * by_scale[:, None]
            scores = np.hstack([self.x * by_eta[:, None], by_stratum])
            return self.weighting.robust_covariance(scores[:, :size])
        by_eta, by_scale = by_eta * self.weighting.scale, by_scale * self.weighting.scale
        return self._matrix(by_eta**2, by_eta * by_scale, by_scale**2, size)

    def _matrix(self, eta_eta: Floats, eta_scale: Floats, scale_scale: Floats, size: int) -> Floats:
        """Add up each row's 2 × 2 matrix in (η, log σ) into one in (β, γ)."""
        mixed = self._by_stratum(eta_scale, self.x)
        squares, scales = sum_of_squares(self.x, eta_eta), np.diag(self._by_stratum(scale_scale))
        return np.block([[squares, mixed], [mixed.T, scales]])[:size, :size]

    def _by_stratum(self, values: Floats, x: Floats | None = None) -> Floats:
        if self.strata == 1:
            return np.asarray(values.sum() if x is None else values @ x)[..., None]
        return tally(self.stratum, values if x is None else x.T * values, self.strata)

    def contributions(self, parameters: Floats) -> Floats:
        """Return each row's log likelihood, above its five derivatives in η and log σ."""
        beta, gamma = np.split(parameters, [self.x.shape[1]])
        eta, log_sigmas, rows = self.x @ beta, np.append(gamma, 0), np.empty((6, len(self.x)))
        for some in in_blocks(len(eta), 4):
            rows[:, some] = self._of_rows(some, eta[some], log_sigmas[self.stratum[some]])
        return rows

    @np.errstate(all="ignore")  # an open end of an interval has an infinite z
    def _of_rows(self, some: slice, eta: Floats, log_sigma: Floats) -> Floats:
        """A row gives f(t) if its time is known, S(t) if it is right censored, and otherwise
        S(lower) − S(upper). With delayed entry, that is divided by S(entry).
        """
        y, event, log_lower = self.y, self.event[some], self.log_lower[some]
        sigma = np.exp(log_sigma)
        z = (log_lower - eta) / sigma
        rows = _chain_rule(z, sigma, *self.family.terms(z, event))
        # An event's density is for T and not for z, which brings in the factor 1 / (σ t).
        rows[0] -= np.where(event, log_sigma + log_lower - self.log_width[some], 0)
        rows[2] -= event

        if len(i := np.flatnonzero(self.is_between[some])):
            upper = (np.log(y.upper[some][i]) - eta[i]) / sigma[i]
            rows[:, i] = self._between(z[i], upper, sigma[i])
        if y.entry is not None and len(i := np.flatnonzero(y.entry[some])):
            z = (np.log(y.entry[some][i]) - eta[i]) / sigma[i]
            rows[:, i] -= _chain_rule(z, sigma[i], *self.family.terms(z, False))
        return rows

    def _between(self, a: Floats, b: Floats, sigma: Floats) -> Floats:
        log_p = log_probability_between(self.family, a, b)
        rows = np.zeros((6, len(a)))
        for z, sign in ((a, -1), (b, 1)):  # the derivatives of P = F(b) − F(a), divided by P
            log_density, slope, _ = self.family.terms(z, True)
            share = sign * np.exp(log_density - log_p)
            end = _chain_rule(z, sigma, log_p, share, share * slope)
            rows += np.where(np.abs(share) > 0, end, 0)  # an end with no density adds nothing
        rows[0] = log_p
        rows[3:] -= rows[[1, 1, 2]] * rows[[1, 2, 2]]  # (log P)″ = P″ / P − (P′ / P)²
        return rows


def _chain_rule(z: Floats, sigma: Floats, value: Floats, slope: Floats, bend: Floats) -> Floats:
    """Turn derivatives in z into those in η; log σ; η twice; both; and log σ twice."""
    both = slope + bend * z
    return np.array([value, -slope / sigma, -slope * z, bend / sigma**2, both / sigma, both * z])
