"""The bootstrap: draw subjects with replacement, and see how much a statistic varies."""

import warnings
from collections import Counter
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm import tqdm

from survteach.core.checks import Floats, Integers, Seed, as_proportion, matching_index
from survteach.core.estimate import Estimate
from survteach.core.formula.columns import FITTED_LEVELS, find_column
from survteach.core.numerics.ranks import repeats
from survteach.core.outcome.base import AnyOutcome, grouping_columns, number_groups
from survteach.core.outcome.weighting import Weighting
from survteach.core.tabular import Frozen, Tabular, short

Data = tuple[Any, ...]
MOST_FAILING = 0.2  # past this share, the resamples that are left say little about the rest


def draw_rows(unit: Integers, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Draw as many units as there are, with replacement; return their rows, and whose each is.

    ``unit`` numbers each row's subject or cluster. One that is drawn twice becomes two.
    """
    sizes = np.bincount(unit)
    drawn = rng.integers(len(sizes), size=len(sizes))
    new_unit, place = repeats(sizes[drawn])
    first_row = np.cumsum(sizes) - sizes
    return np.argsort(unit, kind="stable")[first_row[drawn][new_unit] + place], new_unit


def bootstrap(
    statistic: Callable[..., Any],
    *data: Any,
    resamples: int = 1000,
    cluster: Any = None,
    counts: ArrayLike | None = None,
    seed: Seed = 0,
    level: float = 0.95,
) -> "Bootstrap":
    """Give any statistic a standard error and a percentile interval. A slow run shows its progress.

    A resample fails if the statistic raises a ``ValueError``, is NaN, or lacks a level that it
    needs, such as a reference level. Failures are counted, shown and warned of, and the result is
    refused if more than a fifth fail.

    Parameters
    ----------
    statistic : function
        Takes the ``data``, and returns a number, an array, a Series or a dict of numbers. It
        should repeat every step that looked at the data, such as fitting or choosing a model.
    *data : Outcome, DataFrame, Series, array or prediction
        Each has a row for each subject, and the same rows are drawn from all.
    resamples : int
    cluster : column, optional
        Draw whole clusters of rows. If it is a column of the data, that column numbers the drawn
        clusters afresh. Rows split by the library are drawn by subject, and numbered likewise.
    counts : list, array or Series, optional
        How many subjects each row stands for. The statistic is given the repeated rows.
    seed : int or Generator
        The same seed gives the same result.
    level : float
        The confidence level.

    Examples
    --------
    >>> lung = st.datasets.load("lung")
    >>> y = st.Outcome(lung["time"], lung["status"] == 2)
    >>> result = st.bootstrap(lambda y, d: st.cox(y, d, "sex").coef, y, lung, resamples=200)
    >>> result.summary()["std_error"].round(1).tolist(), result.failed
    ([0.2], 0)
    """
    if not callable(statistic) or not isinstance(resamples, int | np.integer) or resamples < 2:
        raise ValueError("Give a function, then its data: bootstrap(f, y, data, resamples=1000).")
    as_proportion(level, "level")
    data, unit, ids = _units(data, cluster, counts)
    levels: list[Any] = []
    value, rng = _evaluate(statistic, data, levels, True).copy(), np.random.default_rng(seed)
    if value.isna().any():
        raise ValueError("The statistic is NaN on the data itself. Is a time past follow-up?")
    data = _take(data, np.arange(len(unit)), unit, ids)  # with no row labels left to carry along
    kept, failures = [], Counter[str]()
    for _ in tqdm(range(resamples), desc="Resampling", delay=1, leave=False):
        try:
            found = _evaluate(statistic, _take(data, *draw_rows(unit, rng), ids), levels, False)
            if not found.index.equals(value.index) or np.isnan(row := np.array(found.array)).any():
                raise ValueError("A value is NaN or absent, as past follow-up or for a rare level.")
            kept.append(row)
        except LookupError as error:
            failures[f"A value is absent, as for a rare level: {error}"] += 1
        except (ValueError, ArithmeticError) as error:
            failures[str(error)] += 1
    if failures:
        report = f"{failures.total():,} of {resamples:,} resamples failed, most often with: "
        report += failures.most_common(1)[0][0]
        if failures.total() > MOST_FAILING * resamples:
            raise ValueError(report)
        warnings.warn(report, stacklevel=2)
    return Bootstrap(value, np.array(kept), failures, level)


def correct_optimism(
    build: Callable[..., Any], score: Callable[..., float], *data: Any, **options: Any
) -> "Optimism":
    """Estimate how a model will score on new subjects, by Efron's optimism correction.

    In each resample, build a model, and score it there and on the original data. The mean gap is
    the optimism, which is taken from the apparent score.

    Parameters
    ----------
    build : function
        Takes the ``data`` and returns a model. Any choice of covariates belongs inside it.
    score : function
        Takes a model and then the ``data``, and returns one number.
    *data, **options
        As for ``bootstrap``.

    Examples
    --------
    >>> lung = st.datasets.load("lung")
    >>> y = st.Outcome(lung["time"], lung["status"] == 2)
    >>> build = lambda y, d: st.cox(y, d, "ns(age, 4) + sex")
    >>> score = lambda fit, y, d: st.concordance(y, fit.predict_risk(d))
    >>> result = st.correct_optimism(build, score, y, lung, resamples=50)
    >>> result.corrected < result.apparent
    True
    """
    original = _units(data, options.get("cluster"), options.get("counts"))[0]

    def both_scores(*drawn: Any) -> list[float]:
        model = build(*drawn)
        return [float(score(model, *drawn)), float(score(model, *original))]

    return Optimism(bootstrap(both_scores, *data, **options))


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Tabular):
    """A statistic, and its value in each resample."""

    _value: "pd.Series[float]"
    _replicates: Floats
    _failures: Counter[str]
    level: float

    @property
    def replicates(self) -> pd.DataFrame:
        """A row for each resample that did not fail."""
        return pd.DataFrame(self._replicates, columns=self._value.index, copy=True)

    @property
    def failures(self) -> dict[str, int]:
        """How many resamples failed with each message."""
        return dict(self._failures.most_common())

    @property
    def failed(self) -> int:
        """How many resamples failed."""
        return self._failures.total()

    @property
    def estimate(self) -> Estimate:
        """The value, standard error and interval of a statistic that is one number."""
        if len(self._value) > 1:
            raise AttributeError("This statistic holds several numbers. See summary() for each.")
        return Estimate(*self.summary().iloc[0].tolist(), level=self.level)  # type: ignore[misc]

    def summary(self) -> pd.DataFrame:
        """Tabulate each ``value``, its ``std_error``, and its ``lower`` and ``upper`` limit."""
        tails = [(1 - self.level) / 2, (1 + self.level) / 2]
        lower, upper = np.quantile(self._replicates, np.round(tails, 12), 0, method="inverted_cdf")
        with np.errstate(invalid="ignore"):  # a median that is not reached is infinite
            error = self._replicates.std(axis=0, ddof=1)
        return self._value.to_frame("value").assign(std_error=error, lower=lower, upper=upper)

    def _heading(self) -> str:
        return f"Bootstrap with {self._count()}; {100 * self.level:g}% percentile intervals"

    def _count(self) -> str:
        return f"{len(self._replicates) + self.failed:,} resamples, of which {self.failed:,} failed"


class Optimism(Tabular):
    """A model's ``apparent`` score, its ``optimism``, and the ``corrected`` score."""

    def __init__(self, scores: Bootstrap) -> None:
        gaps = scores.replicates[0] - scores.replicates[1]
        self.bootstrap, self.apparent = scores, float(scores.summary()["value"].iloc[0])
        self.optimism = float(gaps.mean())
        self.corrected = self.apparent - self.optimism

    def _heading(self) -> str:
        working = f"Apparent {short(self.apparent)} − optimism {short(self.optimism)}"
        return f"{working} = corrected {short(self.corrected)}, from {self.bootstrap._count()}"


def _units(data: Data, cluster: Any, counts: Any) -> tuple[Data, Integers, Any]:
    """Check that the data line up; return them, each row's unit, and the units' column's name."""
    if not data or any(isinstance(p, dict | str) or not hasattr(p, "__len__") for p in data):
        raise ValueError(
            "After the function, give its data: each an Outcome, a DataFrame or an array, with a "
            "row for each subject. Put anything else, such as a time, in the function itself."
        )
    data = tuple(np.asarray(part) if isinstance(part, list) else part for part in data)
    tables = [part for part in data if isinstance(part, pd.DataFrame)]
    if isinstance(cluster, str) and tables:
        cluster = find_column(next((t for t in tables if cluster in t), tables[0]), cluster)
    columns = [] if cluster is None else grouping_columns(cluster, "cluster")
    rows, index, name = len(data[0]), None, getattr(cluster, "name", None)
    for part in (*data, *columns, *[counts] * (counts is not None)):
        index = matching_index(part, "One of the arguments", rows, index)
    for y in data:
        if not columns and isinstance(y, AnyOutcome) and y.weighting.clusters is not None:
            columns, name = [y.weighting.clusters], y.weighting.id_column
    unit = number_groups(columns)[0] if columns else np.arange(rows)
    marks = [pd.factorize(table[name])[0] for table in tables if name in table]
    name = name if marks and np.array_equal(marks[0], pd.factorize(unit)[0]) else None
    if counts is not None:
        if columns:
            raise ValueError("With clusters, repeat the rows yourself in place of passing counts=.")
        row = repeats(Weighting(rows, counts).counts.astype(np.intp))[0]
        data = _take(data, row, unit := np.arange(len(row)), None)
    if not unit.any():
        raise ValueError("There is only one subject or cluster, so every resample is the same.")
    return data, unit, name


def _take(data: Data, rows: Integers, unit: Integers, ids: Any) -> Data:
    def take(part: Any) -> Any:
        if isinstance(part, pd.DataFrame | pd.Series):
            part = part.take(rows)
            part.index = pd.RangeIndex(len(rows))
            if ids is not None and ids in getattr(part, "columns", []):
                part[ids] = unit
            return part
        part = part[rows]
        if isinstance(part, AnyOutcome) and part.weighting.clusters is not None:
            part = part._with(weighting=part.weighting.by_subject(unit))
        return part._with(index=None) if isinstance(part, Frozen) else part

    return tuple(map(take, data))


def _evaluate(statistic: Any, data: Data, levels: list[Any], is_original: bool) -> Any:
    """Return the statistic as a Series of floats."""
    context = copy_context()
    context.run(FITTED_LEVELS.set, (levels, is_original))
    found = context.run(statistic, *data)
    found = pd.Series(found) if isinstance(found, dict) else found
    try:
        if isinstance(found, pd.Series):
            return found if found.dtype == float else found.astype(float)
        return pd.Series(np.asarray(found, dtype=float).ravel())
    except (TypeError, ValueError):
        raise ValueError(
            f"The statistic must return numbers, such as fit.coef, not a {type(found).__name__}."
        ) from None
