"""Robust variances of curves, for sampling weights and for clusters."""

import numpy as np
import pandas as pd

from survteach.core.checks import Floats
from survteach.core.numerics.sums import running_total, tally, total_from_the_end
from survteach.core.risk_sets import RiskSets


def curve_influence(risk_sets: RiskSets, at_stake: Floats) -> Floats:
    """∂θ/∂w_i = Σ A_j (d_j / n_j − event_ij) / (n_j − d_j), over the times at which i is at risk.

    θ is read off the Kaplan–Meier curve, and A_j is the part of it that depends on surviving t_j.
    """
    slopes = risk_sets.per_survivor(at_stake)
    influence = risk_sets.sum_while_at_risk(slopes * risk_sets.events / risk_sets.at_risk)
    influence[risk_sets.event_rows] -= slopes[risk_sets.event_sets]
    return influence


def robust_variance(risk_sets: RiskSets, slopes: Floats) -> Floats:
    """Return the variance of Σ slope_j × d_j / n_j, before the first event time and after each.

    It is the infinitesimal jackknife: the sum over subjects of (weight × influence)². A row's
    influence changes at t_j by (its event − d_j / n_j) × slope_j / n_j while it is at risk.
    """
    per_event = slopes / risk_sets.at_risk
    drift = per_event * risk_sets.events / risk_sets.at_risk
    return running_variance(risk_sets, per_event[risk_sets.event_sets], drift)


def running_variance(
    risk_sets: RiskSets, jumps: Floats, drift: Floats, rate: Floats | float = 1
) -> Floats:
    """Return Σ influence² over subjects or clusters, at every step, with no rows × times array.

    A row's influence falls by its ``rate`` × ``drift`` at each event time while it is at risk,
    and rises by one of the ``jumps`` at its own event. With B the running total of the drift, a
    cluster's influence is a − b B, where a and b change only when one of its rows comes or goes.
    """
    weighting, (start, stop) = risk_sets.weighting, risk_sets.spans
    so_far, slope = running_total(drift), weighting.scale * rate
    leaving = -slope * so_far[stop]
    leaving[risk_sets.event_rows] += weighting.scale[risk_sets.event_rows] * jumps
    changes = np.array([np.append(slope * so_far[start], leaving), np.append(slope, -slope)])
    steps = np.append(start, stop)
    if weighting.clusters is None:
        after = np.hstack([changes[:, : len(start)], np.add(*np.hsplit(changes, 2))])
    else:
        order = np.argsort(steps, kind="stable")
        steps, changes, owner = steps[order], changes[:, order], np.tile(weighting.clusters, 2)
        after = pd.DataFrame(changes.T).groupby(owner[order]).cumsum().to_numpy().T
    (a, b), (old_a, old_b) = after, after - changes
    aa, ab, bb = (
        tally(steps, change, len(so_far))
        for change in (a * a - old_a**2, a * b - old_a * old_b, b * b - old_b**2)
    )
    # Every b ends at 0. Adding up from that end keeps those who left early from blurring the rest.
    ab, bb = (-total_from_the_end(np.append(change[1:], 0)) for change in (ab, bb))
    return np.asarray(np.cumsum(aa) - 2 * ab * so_far + bb * so_far**2).clip(min=0)
