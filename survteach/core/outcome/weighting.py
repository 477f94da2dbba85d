"""How much each row counts, and what that means for a standard error."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from survteach.core import checks
from survteach.core.checks import TOLERANCE, Flags, Floats, Integers
from survteach.core.numerics.sums import tally
from survteach.core.tabular import Frozen

FEWEST_CLUSTERS = 10


class Weighting(Frozen):
    """Row i stands for ``counts[i]`` subjects, who each have the sampling weight ``weights[i]``.

    An estimate uses only their product, ``total``. The difference is in its standard error:
    ten subjects tell us more than one subject of weight ten.
    """

    clusters: Integers | None = None
    id_column: str | None = None  # that numbers the subjects, if the library split their rows
    is_clustered = False  # by the user, so that the copies of a row are in one cluster too

    def __init__(
        self,
        rows: int,
        counts: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        robust: bool | None = None,
    ) -> None:
        checks.check_choice(robust, (None, True, False), "robust")
        self._robust = robust
        self.is_plain = counts is None and weights is None
        self.is_weighted = weights is not None
        self.is_robust = bool(robust) or self.is_weighted
        ones = np.broadcast_to(1.0, rows)
        self.counts: Floats = ones if counts is None else _as_counts(counts)
        self.weights: Floats = ones if weights is None else _as_weights(weights, robust)

    @cached_property
    def total(self) -> Floats:
        """How much each row counts in a sum."""
        total = self.counts * self.weights
        if not total.any():
            raise ValueError("Every count or weight is zero, which leaves no subjects.")
        return checks.read_only(total)

    def __getitem__(self, rows: Any) -> Self:
        clusters = None if self.clusters is None else self.clusters[rows]
        return self._with(counts=self.counts[rows], weights=self.weights[rows], clusters=clusters)

    def only(self, kept: Flags) -> Self:
        """Give the other rows a count of zero."""
        return self._with(counts=self.counts * kept, is_plain=False)

    def by_subject(self, subjects: Integers) -> Self:
        """Say whose each row is, so that robust errors are by subject."""
        return self if self.is_clustered else self._with(clusters=subjects)

    def clustered(self, clusters: Integers) -> Self:
        """Ask for robust errors, with these groups of rows as the independent units."""
        if self._robust is not None and not self._robust:
            raise ValueError("Clusters act only through robust errors. Leave out robust=False.")
        clustered = self._with(clusters=clusters, is_robust=True, is_clustered=True)
        clustered.check_clusters()
        return clustered

    def check_clusters(self, estimates: int = 1) -> None:
        """Raise if robust errors would rest on too few clusters."""
        if self.clusters is None or not self.is_robust:
            return
        count = np.count_nonzero(np.bincount(self.clusters))
        if count < FEWEST_CLUSTERS or count <= estimates:
            raise ValueError(
                f"Robust errors need at least {FEWEST_CLUSTERS} clusters, and more clusters than "
                f"coefficients, but there are {count} for {estimates}. With so few the errors "
                "would be far too small. In a Cox model, pass that column as strata= instead."
            )

    @property
    def has_no_likelihood(self) -> bool:
        """Whether there are weights or clusters, under which no model-based error holds."""
        return self.is_weighted or (self.is_robust and self.clusters is not None)

    @property
    def scale(self) -> Floats:
        """What a row's influence is multiplied by, before it is squared for a robust variance."""
        return self.total if self.is_clustered else np.sqrt(self.counts) * self.weights

    def independent_parts(self, influence: Floats) -> Floats:
        """Scale rows × estimates of influence, and add up the rows of each cluster."""
        scaled = self.scale[:, None] * influence
        if self.clusters is None:
            return scaled
        return tally(self.clusters, scaled.T, self.clusters.max() + 1).T

    def robust_covariance(self, influence: Floats) -> Floats:
        """Σ u uᵀ over subjects or clusters, where u is their weighted influence."""
        parts = self.independent_parts(influence)
        return parts.T @ parts


def _is_whole(amounts: Floats) -> Flags:
    return np.abs(amounts - amounts.round()) <= TOLERANCE * amounts


def _as_counts(counts: ArrayLike) -> Floats:
    amounts = checks.as_amounts(counts, "counts")
    advice = "A count is a number of subjects. For sampling or propensity weights, use weights=."
    checks.refuse_rows(~_is_whole(amounts), counts, "counts is not a whole number", advice)
    return amounts.round()


def _as_weights(weights: ArrayLike, robust: bool | None) -> Floats:
    amounts = checks.as_amounts(weights, "weights")
    if robust is not None and not robust:
        raise ValueError(
            "Sampling weights need robust errors, so leave out robust=False. If each row stands "
            "for several subjects, use counts= in place of weights=."
        )
    if not robust and _is_whole(amounts).all():
        raise ValueError(
            "Every weight is a whole number, which could mean two things. If each row stands for "
            "that many subjects, use counts= in place of weights=. If they are sampling or "
            "propensity weights, add robust=True."
        )
    return amounts
