"""Adjusted survival curves, by averaging a Cox model's predictions over a population."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core.checks import Floats, as_column, check_choice, shared_index
from survteach.core.curves import SurvivalCurve
from survteach.core.curves.proportional import ProportionalCurves
from survteach.core.formula.columns import find_column
from survteach.core.outcome.weighting import Weighting
from survteach.core.regression.design import as_table
from survteach.core.regression.effects import FEW_VALUES
from survteach.methods.cox.fit import CoxFit


def standardised_survival(
    fit: CoxFit,
    data: pd.DataFrame,
    column: str,
    values: ArrayLike | None = None,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    robust: bool | None = None,
) -> dict[Any, SurvivalCurve]:
    """For each value, the curve if everyone had it: S_a(t) = mean of S(t | column = a, x_i).

    Every curve averages over the same people, so the curves differ only through that column.
    They carry no standard errors; for those, bootstrap the fit and this step together.

    Parameters
    ----------
    fit : CoxFit
    data : DataFrame
        The population, with one row for each subject: often the data that was fitted.
    column : str
        A covariate of the model, or its strata.
    values : list, optional
        By default, each value that the column has in ``data``.
    counts, weights, robust
        How much each row of ``data`` counts in the average. By default, as much as it did in the
        fit. If the fit had counts or weights, another population must be given its own.

    Examples
    --------
    >>> lung = st.datasets.load("lung")
    >>> fit = st.cox(st.Outcome(lung["time"], lung["status"] == 2), lung, "age + sex")
    >>> curves = st.standardised_survival(fit, lung, "sex")
    >>> {sex: round(curve(365), 3) for sex, curve in curves.items()}
    {1: 0.34, 2: 0.523}
    """
    if not isinstance(fit, CoxFit):
        raise ValueError(f"Curves are standardised from a Cox fit, not a {type(fit).__name__}.")
    check_choice(column, fit.design.columns + fit.design.strata, "column")
    table = as_table(data)
    if table.empty:
        raise ValueError("There is nobody to average over: data is empty.")
    if _is_split(fit, table):
        raise ValueError(
            "data has several rows for a subject, so those who lived longest would count most. "
            "Pass one row for each subject: the table as it was before it was split."
        )
    shared_index(len(table), table.index, counts=counts, weights=weights)
    weighting = Weighting(len(table), counts, weights, robust)
    shares = _as_in_the_fit(fit, table, column) if weighting.is_plain else weighting.total
    table, shares = table[shares > 0], shares[shares > 0] / shares.sum()
    if values is None:
        values = pd.factorize(find_column(table, column), sort=True)[1]
        if len(values) > FEW_VALUES and column not in fit.design.levels:
            raise ValueError(f"{column!r} has {len(values)} values. Choose some with values=[...].")
    chosen = as_column(np.atleast_1d(values), "values").tolist()
    batches = {a: fit.predict_survival(table.assign(**{column: a})) for a in chosen}
    return {a: _average(curves, shares) for a, curves in batches.items()}


def _average(curves: SurvivalCurve, shares: Floats) -> SurvivalCurve:
    if isinstance(curves, ProportionalCurves):
        return curves.average(shares)
    times = curves.times[curves.times <= (end := np.min(curves.end))]
    return SurvivalCurve(times, shares @ curves(times), end)


def _as_in_the_fit(fit: CoxFit, table: pd.DataFrame, column: str) -> Floats:
    """Return the weight that each row had in the fit, having checked that it is the same row."""
    weighting, index = fit.design.given
    if weighting.is_plain:
        return np.ones(len(table))
    rows = np.arange(len(index))
    if not table.index.equals(index):
        rows = index.get_indexer(table.index) if index.is_unique else np.full(len(table), -1)
    shares = weighting.total[rows]
    fitted = fit.design.data.drop(columns=[column, *fit.design.shared], errors="ignore")
    places = (np.cumsum(weighting.total > 0) - 1)[rows[shares > 0]]
    theirs = table[shares > 0].reindex(columns=fitted.columns).to_numpy()
    if (rows < 0).any() or not shares.any() or (fitted.to_numpy()[places] != theirs).any():
        raise ValueError(
            "The fit had counts or weights, but data is not made of the rows that were fitted, so "
            "their weights are unknown. Pass counts= or weights= for data. For a plain average, "
            "pass counts=np.ones(len(data))."
        )
    return shares


def _is_split(fit: CoxFit, table: pd.DataFrame) -> bool:
    weighting, index = fit.design.given
    subjects = weighting.clusters
    return subjects is not None and table.index.equals(index) and np.bincount(subjects).max() > 1
