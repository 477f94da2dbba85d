"""Each subject's path through the states, as (entry, exit] rows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from survteach.core import checks
from survteach.core.checks import TOLERANCE, Flags
from survteach.core.outcome import Outcome
from survteach.core.outcome.right_censored import check_followed_from_zero
from survteach.core.risk_sets import RiskSets
from survteach.core.states.transitions import Transitions, event_labels


def read_paths(
    y: Outcome, from_state: ArrayLike, to_state: ArrayLike, id: ArrayLike
) -> Transitions:
    """Number the states in the order in which they are reached, and check that the rows join up."""
    arrivals = event_labels(y, to_state, "to_state").to_numpy(dtype=object)
    checks.as_column(from_state, "from_state")
    checks.shared_index(len(y), y.index, from_state=from_state, to_state=to_state, id=id)
    subject, names = y.group_codes(id, "id")
    entry = np.zeros(len(y)) if y.entry is None else y.entry
    stays = np.asarray(from_state, dtype=object)
    reached = [stays[np.argsort(entry, kind="stable")], arrivals[np.argsort(y.time[y.event])]]
    states = pd.Index(pd.unique(np.concatenate(reached)), dtype=object)
    origin = states.get_indexer(pd.Index(stays))
    target = origin.copy()
    target[y.event] = states.get_indexer(pd.Index(arrivals))
    advice = "An event is a move to another state. Mark a row that ends with no move as censored."
    checks.refuse_rows(y.event & (origin == target), to_state, "to_state equals from_state", advice)

    weighting = y.weighting.by_subject(subject)._with(is_robust=True)
    order = np.lexsort((y.time, subject))
    is_same = subject[order[1:]] == subject[order[:-1]]
    last, following = order[:-1][is_same], order[1:][is_same]

    def refuse(bad: Flags, problem: str) -> None:
        if bad.any():
            culprits = checks.listing(repr(names[code]) for code in np.unique(subject[last[bad]]))
            raise ValueError(f"The rows of id {culprits} {problem}")

    joined = "Each row must start when the last ended: pass entry= to Outcome, and check the times."
    refuse(entry[following] < y.time[last], f"overlap in time. {joined}")
    refuse(entry[following] > y.time[last], f"leave a gap in time. {joined}")
    refuse(
        origin[following] != target[last],
        "jump between states. A row's from_state must be the to_state of the row before it, or "
        "that row's from_state if it was censored.",
    )
    for name, amounts in {"counts": weighting.counts, "weights": weighting.weights}.items():
        advice = "Give every row of a subject the same."
        refuse(amounts[following] != amounts[last], f"differ in their {name}. {advice}")
    risk_sets = RiskSets(y._with(weighting=weighting))
    return Transitions(risk_sets, states.tolist(), origin, target, subject)


def illness_death_rows(illness: Outcome, death: Outcome, gap: float | None = None) -> pd.DataFrame:
    """Turn each subject's two outcomes into rows through "healthy", "ill" and "dead".

    Parameters
    ----------
    illness : Outcome
        The time of illness, censored at death or at the end of follow-up.
    death : Outcome
        The time of death, with or without illness.
    gap : float, optional
        An illness recorded at the time of death or censoring would make a row of length zero.
        Such illnesses are moved this much earlier; without ``gap`` they are refused.

    Returns
    -------
    DataFrame
        ``id`` (the subject's index label, or position), ``entry``, ``exit``, ``event``,
        ``from_state`` and ``to_state``, which is missing where the row is censored.

    Examples
    --------
    >>> st.illness_death_rows(st.Outcome.parse("2, 4+"), st.Outcome.parse("5, 4"))
       id  entry  exit  event from_state to_state
    0   0    0.0   2.0   True    healthy      ill
    1   0    2.0   5.0   True        ill     dead
    2   1    0.0   4.0   True    healthy     dead
    """
    for y in (illness, death):
        check_followed_from_zero(y, "illness_death_rows")
    source: Any = death.time if death.index is None else death.to_frame()
    illness.check_matches(source, "death")
    if death.index is not None and death.index.has_duplicates:
        raise ValueError("The index repeats a label, so it cannot be the id. Call reset_index().")
    # Each outcome has merged its own near-ties, so the two are compared as they were given.
    first, last = illness.unmerged_time, death.unmerged_time
    ill, is_tied = illness.event, np.abs(first - last) <= TOLERANCE * last.mean()
    advice = "The illness must come first, or be censored when follow-up for death ends."
    is_wrong = ~is_tied & (~ill | (first > last))
    checks.refuse_rows(is_wrong, source, "The times of illness and death disagree", advice)
    if gap is None:
        advice = "To move those illnesses a little earlier, pass gap=0.1 or another small time."
        checks.refuse_rows(
            ill & is_tied, source, "The illness is at the very end of follow-up", advice
        )
    onset = first - (0 if gap is None else checks.as_positive(gap, "gap")) * (ill & is_tied)
    advice = "Use a smaller gap, or leave out those who were never seen healthy."
    checks.refuse_rows(onset <= 0, source, "The time spent healthy is not above zero", advice)

    ids = np.arange(len(death)) if death.index is None else death.index.to_numpy()
    fate = pd.Series("dead", index=range(len(death))).where(death.event)
    ending = {"id": ids, "entry": onset, "exit": last, "event": death.event}
    after = pd.DataFrame(ending | {"from_state": "ill", "to_state": fate})
    before = after.assign(entry=0.0, exit=onset, event=ill | death.event, from_state="healthy")
    before["to_state"] = fate.mask(ill, "ill")
    return pd.concat([before, after[ill]]).sort_index(kind="stable").reset_index(drop=True)
