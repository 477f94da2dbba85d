"""The shared gamma frailty model, h(t | x, z) = z h₀(t) exp(βᵀx), fitted by the EM algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from survteach.core.checks import Floats, Integers, check_cells
from survteach.core.chi_squared import tabulate
from survteach.core.curves import SurvivalCurve
from survteach.core.curves.proportional import ProportionalCurves
from survteach.core.numerics.sums import tally
from survteach.core.regression.newton import Likelihood, inverse, newton_step
from survteach.core.tabular import short
from survteach.methods.cox.fit import CoxFit
from survteach.methods.cox.residuals import cox_snell_residuals
from survteach.methods.partial_likelihood import PartialLikelihood, cox_likelihood

LEAST_VARIANCE, MOST_VARIANCE = 1e-4, 100


def expected_frailties(events: Floats, expected: Floats, theta: float) -> Floats:
    """The E step: E[z | data] = (1 / θ + D) / (1 / θ + A), for each group.

    D is the group's number of events, and A the number expected of it if its frailty were 1.
    """
    return (1 / theta + events) / (1 / theta + expected)


class SharedFrailty:
    """The EM algorithm for one data set. Its ``state`` holds β, and then each group's log z."""

    def __init__(self, model: PartialLikelihood, group: Integers, beta: Floats) -> None:
        self.model, self.group, self.weights = model, group, model.risk_sets.weights
        self.events = self.by_group(model.risk_sets.is_event)
        self.state = np.append(beta * model.unit, np.zeros(len(self.events)))

    def step(self, state: Floats, theta: float) -> Floats:
        """Update the frailties, and then take a Newton step in β with log z as an offset."""
        beta, log_z, model = self.unpack(state)
        expected = self.by_group(cox_snell_residuals(model.risk(beta), model.denominators))
        z = expected_frailties(self.events, expected / np.exp(log_z), theta)
        log_z = np.log(z / z.mean())  # the baseline takes up any common factor
        offset = self.model.offset + log_z[self.group]
        here = cox_likelihood(beta, model.x, model.denominators, offset)
        return np.append((beta + newton_step(here)) * model.unit, log_z)

    def converge(self, theta: float) -> tuple[Floats, Floats, PartialLikelihood]:
        """Step until nothing changes. Plain EM crawls, so leap ahead along each two steps."""
        for turn in range(2000):
            first = self.step(self.state, theta)
            move = first - self.state
            if np.abs(move).max() < 1e-9:
                return self.unpack(first)
            bend = self.step(first, theta) - first - move
            leap = np.clip(np.linalg.norm(move) / (np.linalg.norm(bend) + 1e-300), 1, 2 + 4 * turn)
            self.state = self.step(self.state + 2 * leap * move + leap**2 * bend, theta)
        raise ValueError("The frailty model did not converge. Use cluster= or strata= instead.")

    def slope(self, log_theta: float) -> float:
        """The slope in log θ of the likelihood with the frailties integrated out."""
        log_z, nu, d = self.converge(np.exp(log_theta))[1], np.exp(-log_theta), self.events
        gamma = special.digamma(nu + d) - special.digamma(nu) - np.log1p(d / nu)
        return float(-nu * np.sum(log_z - np.expm1(log_z) + gamma))

    def log_likelihood(self, theta: float) -> float:
        """That likelihood, on the scale of the log partial likelihood, as in R."""
        (beta, log_z, model), nu, d = self.converge(theta), 1 / theta, self.events
        gamma = special.gammaln(nu + d) - special.gammaln(nu) - (nu + d) * np.log(nu + d)
        each = nu * (log_z - np.expm1(log_z) + np.log(nu)) + gamma + d
        return model(beta).log_likelihood + float(each.sum())

    def information(self, theta: float) -> Floats:
        """The information about β, less what is spent on the frailties. θ is taken as known."""
        from scipy.sparse.linalg import LinearOperator, cg  # slow to import

        beta, log_z, model = self.converge(theta)
        own, risk, prior = model.denominators, model.risk(beta), np.exp(log_z) / theta
        total, expected = own.sum_at_risk(risk), cox_snell_residuals(risk, own)

        def shared_with(v: Floats) -> Floats:  # the information between a column and each log z
            mean = own.sum_at_risk(risk * v) / total
            taken = risk * own.sum_while_at_risk(own.powers * mean / total)
            return self.by_group(expected * v - taken)

        operator: Any = LinearOperator  # its stubs leave out this, its usual signature
        shape = len(prior), len(prior)
        among = operator(shape, lambda v: shared_with(v[self.group]) + prior * v, dtype=float)
        between = np.reshape([shared_with(column) for column in model.x.T], (-1, len(prior)))
        spent = [between @ cg(among, row, rtol=1e-10)[0] for row in between]
        return np.asarray(model(beta).information - np.reshape(spent, (len(beta),) * 2))

    def by_group(self, values: Any) -> Floats:
        """Add up one value per row in each group."""
        return tally(self.group, self.weights * values)

    def unpack(self, state: Floats) -> tuple[Floats, Floats, PartialLikelihood]:
        """Return β, each log z, and the partial likelihood that has them as its offset."""
        scaled, log_z = np.split(state, [len(self.model.unit)])
        model = self.model._with(offset=self.model.offset + log_z[self.group])
        return scaled / model.unit, log_z, model


def fit_frailty(
    model: PartialLikelihood, beta: Floats, plain: Likelihood, ridge: float
) -> "FrailtyFit":
    """Search for the θ at which the likelihood is flat, starting from the fit with no frailty."""
    from scipy.optimize import brentq  # slow to import

    if model.risk_sets.weighting.is_robust or ridge:
        raise ValueError("frailty= cannot go with cluster=, weights=, robust= or ridge=.")
    group, labels = model.design.outcome.group_codes(model.design.data[model.design.shared])
    if len(labels) < 2:
        raise ValueError("frailty has only one label, and a variance needs several groups.")
    em, low, high = SharedFrailty(model, group, beta), np.log(LEAST_VARIANCE), 0.0
    theta, log_z, (top, _, information) = 0.0, np.zeros(len(labels)), plain
    if em.slope(low) > 0:
        while em.slope(high) > 0:
            low, high = high, high + 1
            if high > np.log(MOST_VARIANCE):
                raise ValueError("The frailty variance has no finite estimate. Use strata=.")
        theta = float(np.exp(brentq(em.slope, low, high, xtol=1e-7)))
        (beta, log_z, model), top = em.converge(theta), em.log_likelihood(theta)
        information = em.information(theta)
    frailties = pd.Series(np.exp(log_z), labels, name="frailty")
    found = model.design, beta, inverse(information), top, model, 0
    return FrailtyFit(*found, theta, frailties, plain.log_likelihood)


@dataclass(frozen=True, repr=False, eq=False)
class FrailtyFit(CoxFit):
    """A Cox fit with a shared gamma frailty, whose variance θ is ``frailty_variance``.

    A hazard ratio compares subjects of the same frailty. Its error takes θ as known.
    ``log_likelihood`` has the frailties integrated out, and the baseline is that for z = 1.
    """

    frailty_variance: float = 0
    _frailties: Any = None
    _without_frailty: float = 0

    @property
    def frailties(self) -> "pd.Series[float]":
        """Each group's expected frailty, given its data."""
        return pd.Series(self._frailties, copy=True)

    @property
    def effective_df(self) -> float:
        """The coefficients, and θ."""
        return len(self._beta) + 1

    def tests(self) -> pd.DataFrame:
        """Test every coefficient by ``wald``, and θ = 0 by a likelihood ratio, as ``frailty``.

        θ cannot be below 0, so that test's p-value is half the usual one.
        """
        gain = 2 * max(self.log_likelihood - self._without_frailty, 0)
        wald = {"wald": (self.wald_test().statistic, len(self._beta))} if len(self._beta) else {}
        table = tabulate(wald | {"frailty": (gain, 1)})
        return table.assign(p_value=table["p_value"] / np.where(table.index == "frailty", 2, 1))

    def predict_survival(
        self, new: pd.DataFrame, interval: str = "log-log", level: float = 0.95
    ) -> Any:
        """Return curves for subjects of new groups, (1 + θ H) ** (−1 / θ), with no intervals."""
        curves, theta = super().predict_survival(new), self.frailty_variance
        check_cells(len(curves), len(curves.times))
        hazard = np.fmax.accumulate(np.fmax(curves._minus_log(curves.times), 0), axis=1)  # no NaN
        heights = np.exp(-np.log1p(theta * hazard) / theta if theta else -hazard)
        found = SurvivalCurve(curves.times, heights, curves._ends, check=False)
        return found.labelled(curves.index)

    def baseline_survival(self, stratum: Any = None) -> SurvivalCurve:
        """Return exp(−H₀), the curve of a subject with index 0 and frailty 1, with no intervals."""
        return ProportionalCurves((self.baseline_hazard(stratum),), np.array(0), np.array(1.0))

    def _heading(self) -> str:
        groups = f"{len(self._frailties):,} groups, with variance {short(self.frailty_variance)}"
        return super()._heading().replace("partial ", "") + f"; gamma frailty in {groups}"
