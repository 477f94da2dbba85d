"""From a table and a formula to a matrix of numbers, and the same again for new rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from survteach.core import checks
from survteach.core.checks import Floats, Integers
from survteach.core.formula.coding import Recipe, code_terms
from survteach.core.formula.columns import Category, find_column, read_column, with_levels
from survteach.core.formula.factors import evaluate
from survteach.core.formula.parsing import Node, Term, read_formula
from survteach.core.outcome import IntervalOutcome
from survteach.core.outcome.base import AnyOutcome, grouping_columns, number_groups
from survteach.core.outcome.weighting import Weighting
from survteach.core.regression.leaks import ADDED_ID, refuse_outcome_columns, same_within_risk_sets
from survteach.core.risk_sets import RiskSets

MAX_CELLS = 200_000_000
_MUST_COPY = pd.__version__.startswith("2.")  # pandas 3 copies a column when it is written to


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """How a model turns a table into its matrix, which never has an intercept column."""

    outcome: Any  # of the fitted rows, which are those that have some weight
    given: tuple[Weighting, "pd.Index[Any]"]  # the weights and labels of all the rows
    terms: list[str]
    blocks: dict[str, list[int]]  # the matrix columns of each part of the formula
    levels: dict[str, list[Any]]  # of each column that holds categories
    orders: dict[str, list[Any]]  # of each column fitted as a category, with the reference first
    strata: list[str]
    shared: list[str]  # the columns that mark a frailty's groups
    absorbed: list[str]  # the columns whose own effect is part of the baseline
    columns: list[str]
    _fitted: dict[str, Any]  # a copy of those columns, and of the strata
    _recipes: list[Recipe]
    _learned: dict[Node, Any]
    _offsets: list[Recipe]

    @property
    def data(self) -> pd.DataFrame:
        """The fitted rows of the columns that the model uses."""
        weighting, index = self.given
        return pd.DataFrame(
            {n: c.array for n, c in self._fitted.items()}, index[weighting.total > 0]
        )

    @property
    def row_strata(self) -> list[Any] | None:
        """The labels of the fitted rows, in each column of the strata."""
        return [self._fitted[name].array for name in self.strata] or None

    @property
    def has_offset(self) -> bool:
        """Whether the formula has a term offset(x), whose coefficient is fixed at 1."""
        return bool(self._offsets)

    def matrix(self, data: pd.DataFrame) -> Floats:
        """Build the matrix for new rows, finding columns by name."""
        return self._build(data, self._recipes, self.terms)

    def offset(self, data: pd.DataFrame | None = None) -> Any:
        """Add up the offsets of new rows, or by default of the fitted ones."""
        if not self._offsets:
            return 0.0
        names = [recipe[0][0].text for recipe in self._offsets]
        return self._build(self.data if data is None else data, self._offsets, names).sum(axis=1)

    def _build(self, data: pd.DataFrame, recipes: list[Recipe], names: list[str]) -> Floats:
        table = as_table(data)
        factors = list(dict.fromkeys(factor for recipe in recipes for factor, _ in recipe))
        columns = _read_columns(table, factors)[1]
        for name, column in columns.items():
            if name in self.levels:
                label = f"The column {name!r}"
                columns[name] = with_levels(self.levels[name], column, label)
            elif isinstance(column, Category):
                raise ValueError(
                    f"The column {name!r} held numbers when the model was fitted, but now holds "
                    f"{table[name].dtype}. Convert it with pd.to_numeric."
                )
        return _matrix(recipes, _values(factors, columns, self._learned), names, table)

    def stratum_codes(self, data: pd.DataFrame, labels: list[Any]) -> Integers:
        """Number each new row by its place among the fitted strata, refusing any other."""
        if not self.strata:
            return np.zeros(len(data), dtype=np.intp)
        name = f"The column {' × '.join(map(repr, self.strata))}"
        columns = grouping_columns([find_column(data, own) for own in self.strata], name)
        return with_levels(labels, Category(*number_groups(columns)), name).codes

    def main_effects(self) -> dict[Node, Any]:
        """Return the fitted rows' numbers, or Category, for each term that is no interaction."""
        factors = list(dict.fromkeys(own[0][0] for own in self._recipes if len(own) == 1))
        return _values(factors, _read_columns(self.data, factors)[1], self._learned)


def build_design(
    y: Any,
    data: Any,
    formula: str | None,
    strata: Any,
    in_risk_sets: bool,
    cluster: Any = None,
    shared: Any = None,
) -> tuple[Design, Floats]:
    """Read the formula, or take every column but the strata; return the design and its matrix.

    With ``in_risk_sets``, the model compares only those who are at risk together, as Cox's does.
    ``shared`` marks the groups that share a frailty.
    """
    y.check_matches(data := as_table(data), "data")
    given = y.weighting, data.index
    data, strata = _as_columns(y, data, strata, "strata", "stratum")
    data, cluster = _as_columns(y, data, cluster, "cluster", "cluster")
    data, shared = _as_columns(y, data, shared, "frailty", "group")
    if not y.weighting.is_plain and not (kept := y.weighting.total > 0).all():
        y, data = y._with(index=data.index)[kept], data[kept]  # so that they can affect nothing
    terms, strata = _terms_and_strata(data, formula, strata, cluster + shared)
    fitted = {name: find_column(data, name).infer_objects() for name in strata + cluster + shared}
    for name, column in fitted.items():
        checks.as_column(column, f"The column {name!r}")
    outcome = y.clustered([fitted[name] for name in cluster] or None)
    y = outcome.when_found() if isinstance(outcome, IntervalOutcome) else outcome
    factors = list(dict.fromkeys(factor for term in terms for factor in term))
    found, columns = _read_columns(data, factors)

    def are_absorbed(values: list[Any]) -> list[bool]:
        if not values or not in_risk_sets or (not strata and y.entry is None):
            return [False] * len(values)
        sets = RiskSets(y, strata=[fitted[name] for name in strata] or None)
        return same_within_risk_sets(sets, values)

    refuse_outcome_columns(y, columns, formula is not None, are_absorbed)
    levels = {n: _levels(found[n], c) for n, c in columns.items() if isinstance(c, Category)}

    learned: dict[Node, Any] = {}
    values = _values(factors, columns, learned, y.weighting.counts)
    crossed = list({factor for term in terms if len(term) > 1 for factor in term})
    absorbed = set(compress(crossed, are_absorbed([values[factor] for factor in crossed])))
    for term in filter(absorbed.issuperset, terms):
        if not any(set(term) < set(other) and not absorbed.issuperset(other) for other in terms):
            raise ValueError(
                f"No effect can be estimated for {':'.join(f.text for f in term)!r}, which is "
                "constant among those at risk together, as within the strata. Drop it."
            )
    fixed = [term for term in terms for factor in term if factor.calls("offset")]
    if any(len(t) > 1 or getattr(values[t[0]], "ndim", 0) != 1 for t in fixed):
        raise ValueError("An offset is a term of its own, and holds numbers: offset(log(size)).")
    free = [term for term in terms if term not in fixed]
    names, recipes, blocks = code_terms(free, values, absorbed, len(data))
    taken = [] if in_risk_sets else ["Intercept", "log(scale)"]
    if repeated := [name for name, count in Counter(names + taken).items() if count > 1]:
        raise ValueError(f"Two coefficients would be called {repeated[0]!r}. Rename that column.")

    orders = dict(levels)
    for factor, value in values.items():
        for name in factor.columns() if factor.args and isinstance(value, Category) else []:
            if set(value.levels) == set(levels.get(name) or pd.unique(columns[name])):
                orders[name] = value.levels
    in_baseline = [name for factor in factors if factor in absorbed for name in factor.columns()]
    y.weighting.check_clusters(len(names))
    used = found | fitted
    kept = {n: used[n].copy() if _MUST_COPY else used[n] for n in [*found, *strata, *shared]}
    roles = strata, shared, in_baseline, list(columns)
    offsets: list[Recipe] = [((factor, None),) for (factor,) in fixed]
    parts = kept, recipes, learned, offsets
    design = Design(outcome, given, names, blocks, levels, orders, *roles, *parts)
    return design, _matrix(recipes, values, names, data)


def as_table(data: Any) -> pd.DataFrame:
    """Accept a DataFrame, a dict of columns, or one subject as a Series or a dict of values."""
    if isinstance(data, pd.Series):
        data = data.to_dict()
    if isinstance(data, dict):
        data = pd.DataFrame([data] if all(np.ndim(v) == 0 for v in data.values()) else data)
    if not isinstance(data, pd.DataFrame):
        kind = f"{type(data).__module__.partition('.')[0]} {type(data).__name__}"
        way = "data.to_pandas()" if hasattr(data, "to_pandas") else "pd.DataFrame(data, columns=…)"
        raise ValueError(
            f"The covariates must be a pandas DataFrame, not a {kind.removeprefix('builtins ')}, "
            f"so that columns are found by name. Use {way}."
        )
    if data.columns.has_duplicates:
        repeated = checks.listing(map(repr, data.columns[data.columns.duplicated()]))
        raise ValueError(f"More than one column is called {repeated}. Rename or drop the copies.")
    is_text = all(isinstance(name, str) for name in data.columns.tolist())
    return data if is_text else as_table(data.set_axis(list(map(str, data.columns)), axis=1))


def check_new_column(table: pd.DataFrame, name: str | None) -> None:
    """Raise if adding a column of this name would replace one."""
    if name in table:
        raise ValueError(f"The data already has a column {name!r}. Drop it, or pass another name=.")


def _as_columns(
    y: AnyOutcome, table: pd.DataFrame, given: Any, argument: str, unnamed: str
) -> tuple[pd.DataFrame, list[str]]:
    """Find the columns that were named, or add those that were given as values."""
    names = [] if given is None else [given] if isinstance(given, str) else given
    is_text = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if is_text and (len(names) != len(table) or set(names) <= set(table.columns)):
        return table, list(names)
    names = []
    for values in grouping_columns(given, argument):
        y.check_matches(values, argument)
        checks.matching_index(values, argument, len(table), table.index)
        column = pd.Series(getattr(values, "array", values), table.index)
        name = values.name if isinstance(getattr(values, "name", None), str) else unnamed
        while name in table and not table[name].equals(column):
            name = f"{name}_{unnamed}"
        table, names = table.assign(**{name: column}), [*names, name]
    return table, names


def _terms_and_strata(
    data: pd.DataFrame, formula: str | None, strata: list[str], cluster: list[str]
) -> tuple[list[Term], list[str]]:
    names, added = data.columns.tolist(), data.attrs.get(ADDED_ID)
    if formula is None:
        covariates = [name for name in names if name not in (*strata, *cluster, added)]
        return [(Node("column", name, name),) for name in covariates], strata
    terms = read_formula(formula, names)
    if "1" in names and () in terms:
        raise ValueError("A formula reads 1 as the intercept. For the column, write `1`.")
    for factor in (factor for term in terms for factor in term):
        if factor.calls("strata"):
            is_crossed = any(factor in term and len(term) > 1 for term in terms)
            if {arg.kind for arg in factor.args} != {"column"} or (is_crossed and factor.args[1:]):
                raise ValueError(
                    "Write strata(a, b) with names of columns, or x:strata(a):strata(b)."
                )
            strata = list(dict.fromkeys(strata + factor.columns()))
        elif added in factor.columns():
            raise ValueError(f"{added!r} only numbers the subjects. Leave it out of the formula.")
    return [t for t in terms if len(t) > 1 or (t and not t[0].calls("strata"))], strata


def _read_columns(data: pd.DataFrame, factors: list[Node]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the columns that the factors use: as they were found, and as numbers or categories."""
    in_calls = {name for factor in factors if factor.args for name in factor.columns()}
    names = dict.fromkeys(name for factor in factors for name in factor.columns())
    found = {name: find_column(data, name) for name in names}
    return found, {name: read_column(column, name in in_calls) for name, column in found.items()}


def _levels(found: "pd.Series[Any]", column: Category) -> list[Any]:
    name, dtype = found.name, found.dtype
    if dtype.kind in "mM":
        raise ValueError(f"The column {name!r} holds dates or durations. Turn it into a number.")
    if len(column.levels) > 10 and dtype != "category":
        text = pd.Series(column.levels, dtype=str).str.replace(",", ".")
        if pd.to_numeric(text, errors="coerce").count() > 10:
            raise ValueError(
                f"The column {name!r} holds numbers stored as text. Convert it with pd.to_numeric, "
                "or with astype('category') if each value really is a category."
            )
    return column.levels


def _values(
    factors: list[Node], columns: dict[str, Any], learned: dict[Node, Any], counts: Any = None
) -> dict[Node, Any]:
    with np.errstate(all="ignore"):  # what is not finite is refused later, by row
        return {factor: evaluate(factor, columns, learned, counts) for factor in factors}


def _matrix(
    recipes: list[Recipe], values: dict[Node, Any], terms: list[str], data: pd.DataFrame
) -> Floats:
    def part(factor: Node, k: int | None) -> Any:
        value = values[factor]
        if isinstance(value, Category):
            return value.codes == k
        return value if k is None else value[:, k]

    advice = "Use fewer rows, or fewer terms and levels."
    checks.check_size(len(data) * len(recipes), MAX_CELLS, "cells of rows × coefficients", advice)
    x = np.empty((len(data), len(recipes)), order="F")
    with np.errstate(all="ignore"):
        for column, (first, *others) in zip(x.T, recipes, strict=True):
            column[:] = part(*first)
            for other in others:
                column *= part(*other)
    for j in np.flatnonzero(~np.isfinite(x).all(axis=0)):
        bad, problem = ~np.isfinite(x[:, j]), f"The term {terms[j]!r} is not finite"
        checks.refuse_rows(bad, data, problem, "Correct those rows, or the formula.")
    return x
