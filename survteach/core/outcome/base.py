"""What both kinds of outcome share: rows that have labels, weights and groups."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import (
    Flags,
    Integers,
    as_column,
    matching_index,
    refuse_rows,
    shared_index,
)
from survteach.core.numerics.ranks import number_labels
from survteach.core.outcome.weighting import Weighting
from survteach.core.tabular import Tabular


class AnyOutcome(Tabular):
    """Rows that remember the index and the names of the pandas columns that they came from."""

    index: "pd.Index[Any] | None"
    source_names: tuple[Any, ...]
    weighting: Weighting

    def __len__(self) -> int:
        raise NotImplementedError

    def _take(self, kept: Integers) -> Self:
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int]:
        """The number of rows, as numpy gives it."""
        return (len(self),)

    def __getitem__(self, rows: Any) -> Self:
        if isinstance(rows, pd.Series) and rows.dtype.kind == "b":
            self.check_matches(rows, "the mask")
        kept = np.atleast_1d(np.arange(len(self))[rows])
        return self._take(kept)._with(
            index=None if self.index is None else self.index[kept],
            source_names=self.source_names,
            weighting=self.weighting[kept],
        )

    def _remember(self, rows: int, **columns: Any) -> None:
        """Check that the columns line up, and keep their labels and their names."""
        self.index, self.weighting = shared_index(rows, None, **columns), Weighting(rows)
        self.source_names = tuple(c.name for c in columns.values() if isinstance(c, pd.Series))

    def _with_rows_of(self, other: "AnyOutcome") -> Self:
        """Take the labels and the weighting of another outcome of the same rows."""
        names = other.source_names
        return self._with(index=other.index, source_names=names, weighting=other.weighting)

    def weighted(
        self, counts: ArrayLike | None, weights: ArrayLike | None, robust: bool | None
    ) -> Self:
        """Return the same rows, carrying a method's ``counts``, ``weights`` and ``robust``."""
        if counts is None and weights is None and robust is None:
            return self
        weighting = Weighting(len(self), counts, weights, robust)
        index = shared_index(len(self), self.index, counts=counts, weights=weights)
        return self._with(weighting=weighting._with(clusters=self.weighting.clusters), index=index)

    def clustered(self, cluster: Any) -> Self:
        """Return the same rows, with these groups of them as the independent units."""
        if cluster is None:
            return self
        codes = self.group_codes(cluster, "cluster")[0]
        return self._with(weighting=self.weighting.clustered(codes))

    def group_codes(self, groups: Any, name: str = "groups") -> tuple[Integers, list[Any]]:
        """Number the groups in sorted order; return each row's number, and the labels."""
        columns = grouping_columns(groups, name)
        for column in columns:
            self.check_matches(column, name)
        return number_groups(columns)

    def check_matches(self, values: Any, name: str) -> None:
        """Raise unless ``values`` has one row for each of ours, in the same order."""
        matching_index(values, name, len(self), self.index)

    def refuse(self, bad: Flags, problem: str, advice: str) -> None:
        """Raise if any row is bad, naming the rows by label if they have labels."""
        refuse_rows(bad, self, problem, advice)


def grouping_columns(groups: Any, name: str) -> list[Any]:
    """Return the one column of labels, or the several that are to be crossed."""
    if isinstance(groups, str):
        raise ValueError(f"There is no table to find {groups!r} in. Pass {name}=data[{groups!r}].")
    columns = [groups]
    if isinstance(groups, pd.DataFrame):
        columns = [column for _, column in groups.items()]
    elif isinstance(groups, list | tuple) and groups and all(np.ndim(g) == 1 for g in groups):
        columns = list(groups)
    arrays = [as_column(column, name) for column in columns]
    # A pandas object stays whole, so that a categorical keeps its own order of levels.
    whole = pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    return [c if isinstance(c, whole) else a for c, a in zip(columns, arrays, strict=True)]


def number_groups(columns: list[Any]) -> tuple[Integers, list[Any]]:
    """Number each label, or each combination of labels, in sorted order."""
    if len(columns) == 1:
        return number_labels(columns[0])
    codes, labels = zip(*map(number_labels, columns), strict=True)
    found, numbers = np.unique(np.column_stack(codes), axis=0, return_inverse=True)
    return numbers.ravel(), [tuple(map(list.__getitem__, labels, row)) for row in found]
