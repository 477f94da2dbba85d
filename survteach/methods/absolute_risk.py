"""The absolute risk of each cause, from a Cox model of each cause-specific hazard."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from survteach.core.checks import Floats, Integers
from survteach.core.curves import SurvivalCurve
from survteach.core.curves.proportional import ProportionalCurves
from survteach.core.numerics.interpolation import interpolated
from survteach.core.numerics.ranks import grouped
from survteach.core.states import StateCurve
from survteach.core.steps import count_up_to, is_past, rectangles, value_at
from survteach.core.tabular import counted
from survteach.methods.cox import CoxFit
from survteach.methods.occupancy import PlottedByLabel


def incidence_from_hazards(own: Floats, total: Floats) -> Floats:
    """F_c(t) = Σ S(t_j−) × (1 − exp(−dH_j)) × dH_cj / dH_j, over the event times up to t.

    ``own`` holds the steps dH_c in one cause's cumulative hazard, and ``total`` the steps dH in
    that of all causes, as subjects × times. Those who leave at a step are shared out by hazard.
    """
    still_free = np.exp(total - np.cumsum(total, axis=1))
    leaving_per_hazard = special.exprel(-total)  # (1 − exp(−dH)) / dH, which is 1 at dH = 0
    return np.cumsum(still_free * leaving_per_hazard * own, axis=1, dtype=float)


def absolute_risk(fits: Mapping[Any, CoxFit], new: pd.DataFrame) -> "AbsoluteRisk":
    """Predict each cause's cumulative incidence, which depends on the hazards of all causes.

    Each step is exp(dA), as by default in R's ``survfit`` for a multi-state ``coxph``
    (``stype=2``). So the risks and the event-free survival exp(−Σ H_c) sum to 1 and stay within
    0 and 1, as I + dA would not for a subject at high risk. Each hazard follows its own fit's
    rule for ties. There are no standard errors.

    Parameters
    ----------
    fits : dict
        A Cox fit for every cause, by label. Each is fitted to the same rows, with the other
        causes censored. They may differ in formula and strata.
    new : DataFrame
        The subjects to predict for.

    Examples
    --------
    >>> import pandas as pd
    >>> pbc = st.datasets.load("pbc")
    >>> fits = {k: st.cox(st.Outcome(pbc["time"], pbc["status"] == k), pbc, "age") for k in (1, 2)}
    >>> st.absolute_risk(fits, pd.DataFrame({"age": [40, 60]}))[2]([1000, 2000]).shape
    (2, 2)
    """
    is_by_cause = isinstance(fits, Mapping) and len(fits) > 1
    if not is_by_cause or not all(isinstance(fit, CoxFit) for fit in fits.values()):
        raise ValueError(
            "fits must be a dict with a fit from st.cox for every cause, such as "
            "{'relapse': fit_1, 'death': fit_2}: the risk of one cause depends on them all."
        )
    first, *others = (
        np.column_stack([fit.outcome.to_frame().drop(columns="event"), fit.outcome.weighting.total])
        for fit in fits.values()
    )
    if not all(np.array_equal(first, other) for other in others):
        raise ValueError(
            "The fits differ in their rows, times or weights. Fit every cause to the same rows, "
            "in the same order, with the time of the first event of any cause."
        )
    if shared := np.sum(np.sum([fit.outcome.event for fit in fits.values()], axis=0) > 1):
        raise ValueError(
            f"{shared:,} rows have an event in more than one fit. Each fit must count only its "
            "own cause, as in Outcome(time, status == 1), and censor the others."
        )
    if any(fit.clocks or fit.design.shared for fit in fits.values()):
        raise ValueError("absolute_risk takes no frailty, and no effects that change with time.")
    return AbsoluteRisk({label: fit.predict_survival(new) for label, fit in fits.items()})


class Causes:
    """Some subjects' hazards of every cause, and what follows from them, a stratum at a time."""

    def __init__(self, curves: list[ProportionalCurves]) -> None:
        self.curves = curves

    def __getitem__(self, rows: Integers) -> "Causes":
        return Causes([curve[rows] for curve in self.curves])

    def incidence(self, cause: int, times: Floats) -> Floats:
        """Return subjects × times."""
        return self._summed_up(cause, times, lambda grid, f: f[:, count_up_to(grid, times)])

    def time_lost(self, cause: int, limit: float) -> Floats:
        """Return the area under each subject's incidence."""

        def area(grid: Floats, incidence: Floats) -> Floats:
            return np.asarray(rectangles(grid, incidence[:, 1:], limit, first=0).sum(1)[:, None])

        return self._summed_up(cause, np.array([limit]), area)[:, 0].clip(min=0)

    def _summed_up(
        self, cause: int, times: Floats, summary: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        """Reduce each whole curve, which starts at 0, to a number for each of the times."""

        def exactly(grid: Floats, steps: Floats, ratios: Floats) -> Floats:
            total = np.einsum("ic,cj->ij", ratios, steps)
            return summary(grid, incidence_from_hazards(ratios[:, [cause]] * steps[cause], total))

        ratios = np.column_stack([curve.ratios for curve in self.curves])
        found = np.empty((len(ratios), len(times)))
        for rows, grid, steps in self._strata(times.max(initial=0)):
            found[rows] = interpolated(partial(exactly, grid, steps), ratios[rows], len(grid))
        return found

    def _strata(self, until: float) -> Iterator[tuple[Integers | slice, Floats, Floats]]:
        """The rows that share their baselines, their event times, and causes × steps from a 0."""
        shared = np.zeros(len(self.curves[0]), dtype=np.intp)
        for curve in self.curves:
            shared = pd.factorize(shared * len(curve.baselines) + curve.stratum)[0]
        for _, rows in grouped(shared):
            baselines = [curve.baselines[curve.stratum[rows][0]] for curve in self.curves]
            grid = np.unique(np.concatenate([baseline.times for baseline in baselines]))
            grid = grid[: count_up_to(grid, np.array(until))]
            hazards = [np.append([0, 0], value_at(h.times, h.values, grid, 0)) for h in baselines]
            yield rows, grid, np.diff(hazards)


class EventFree(SurvivalCurve):
    """The product of the causes' curves, worked out when it is read."""

    def __init__(self, causes: Causes, times: Floats, end: float) -> None:
        super().__init__(times, np.empty((len(causes.curves[0]), 0)), end, check=False)
        self._causes = causes

    def _after(self, steps: Integers) -> Floats:
        times = np.append(-1, self.times)[steps]
        return np.asarray(np.exp(-sum(curve.cumulative_at(times) for curve in self._causes.curves)))

    def _total_hazard(self, times: Floats) -> Floats:
        return np.asarray(sum(curve._total_hazard(times) for curve in self._causes.curves))

    def _area(self, tau: float) -> Floats:
        lost = sum(self._causes.time_lost(k, tau) for k in range(len(self._causes.curves)))
        return np.asarray(tau - lost).clip(min=0)

    def _take(self, rows: Integers) -> Self:
        return super()._take(rows)._with(_causes=self._causes[rows])


class AbsoluteRisk(PlottedByLabel[StateCurve]):
    """Predicted incidences by cause: ``result[label](times)`` is subjects × times."""

    def __init__(self, curves: Mapping[Any, ProportionalCurves]) -> None:
        self._causes = Causes(list(curves.values()))
        self._times = np.unique(np.concatenate([curve.times for curve in curves.values()]))
        self._ends = np.min([np.broadcast_to(c.end, len(c)) for c in curves.values()], axis=0)
        self.index = next(iter(curves.values())).index
        rows, end = np.arange(len(self._ends)), self._ends.max(initial=0)

        def incidence(cause: int) -> StateCurve:
            read, areas = partial(self._read, cause), partial(self._areas, cause)
            return StateCurve(self._times, end, read, rows, areas=areas, index=self.index)

        super().__init__({label: incidence(cause) for cause, label in enumerate(curves)})

    def row(self, position: int) -> dict[Any, StateCurve]:
        """Return one subject's curves by cause, as ``plot.stacked`` takes them."""
        return {label: curves[position] for label, curves in self.items()}

    @cached_property
    def survival(self) -> SurvivalCurve:
        """Each subject's chance of no event of any cause, up to where all of them are known."""
        end = self._ends.min()
        return EventFree(self._causes, self._times[self._times <= end], end).labelled(self.index)

    def _read(self, cause: int, rows: Integers, times: Floats) -> Floats:
        incidence = self._causes[rows].incidence(cause, times).clip(0, 1)
        return np.where(is_past(times, self._ends[rows, None]), np.nan, incidence)

    def _areas(self, cause: int, rows: Integers, tau: float) -> Floats:
        return self._causes[rows].time_lost(cause, tau)

    def _heading(self) -> str:
        count = len(self._ends)
        shown = " (the first 10 are shown)" * (count > 10)
        return f"Absolute risks of {counted(count, 'subject')}{shown}"

    def _table(self) -> pd.DataFrame:
        time = self._ends.min() / 2
        risks = {f"{k} by {time:g}": curves[:10](time) for k, curves in self.items()}
        return pd.DataFrame(risks, None if self.index is None else self.index[:10])
