"""A large regression starts from the fit to every tenth row, which must never change its answer."""

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import survteach as st

ROWS = 30_000
IS_TENTH = np.arange(ROWS) % 10 == 0


def cohort(effect, x=None, event=None):
    rng = np.random.default_rng(1)
    x = rng.normal(size=ROWS) if x is None else x
    time = np.ceil(100 * rng.exponential(size=ROWS) / np.exp(effect * x))
    event = rng.random(ROWS) < 0.7 if event is None else event
    return st.Outcome(time, event), pd.DataFrame({"x": x, "site": rng.integers(7, size=ROWS)})


COHORTS = {
    "ordinary": lambda: cohort(0.5),
    "no events in the tenth": lambda: cohort(0.5, event=~IS_TENTH),
    "constant in the tenth": lambda: cohort(0.5, x=1.0 * (np.arange(ROWS) % 10 == 3)),
    "the tenth disagrees": lambda: cohort(np.where(IS_TENTH, 3, -0.1)),
    "a wild value outside the tenth": lambda: cohort(
        3.0 * IS_TENTH, x=np.append(np.sin(np.arange(ROWS - 1)), 1000)
    ),
}


@pytest.mark.parametrize("strata", [None, "site"])
@pytest.mark.parametrize("kind", COHORTS)
def test_the_score_is_zero_at_a_large_fit(kind, strata):
    y, data = COHORTS[kind]()
    fit = st.cox(y, data, "x", strata=strata)
    # Efron's sums straight from their definition, one event time at a time.
    x, beta, score, information = data["x"].to_numpy(), fit.coef["x"], 0, 0
    for rows in data.groupby(strata or np.zeros(ROWS)).indices.values():
        own, time, event = x[rows], y.time[rows], y.event[rows]
        powers = np.exp(beta * own) * own ** np.arange(3)[:, None]
        for t in np.unique(time[event]):
            failed = event & (time == t)
            gone = np.arange(failed.sum())[:, None] / failed.sum()
            s0, s1, s2 = (powers @ (time >= t) - gone * (powers @ failed)).T
            score += own[failed].sum() - np.sum(s1 / s0)
            information += np.sum(s2 / s0 - (s1 / s0) ** 2)
    assert abs(score) < 1e-6 * np.sqrt(information)
    assert fit.std_error["x"] == pytest.approx(information**-0.5, rel=1e-6)


@pytest.mark.parametrize("kind", list(COHORTS)[:-1])
def test_a_large_weibull_fit_solves_its_score_equations(kind):
    y, data = COHORTS[kind]()
    fit = st.aft(y, data, "x")
    z = (np.log(y.time) - fit.coef["Intercept"] - fit.coef["x"] * data["x"]) / fit.scale
    surprise = y.event - np.exp(z)
    scores = [surprise.sum(), surprise @ data["x"], surprise @ z + y.event.sum()]
    np.testing.assert_allclose(scores, 0, atol=1e-5)


def test_separation_in_a_large_table_is_refused():
    y, data = cohort(0.5)
    with pytest.raises(ValueError, match="spared goes to infinity"):
        st.cox(y, data.assign(spared=1.0 * (~y.event & (data["x"] > 0))), "x + spared")


def test_a_fit_leaves_the_number_of_threads_as_it_found_it():
    y, data = cohort(0.5)
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        st.cox(y, data, "x")
        assert threadpool_info() == before


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("x + offset(site / 7)", {}),
        ("x + site", {"ridge": 3000}),
        ("x", {"weights": np.where(IS_TENTH, 0.01, 1.5)}),  # the tenth's information is far too low
        ("x", {"strata": np.arange(ROWS) // 20}),
    ],
)
def test_a_large_fit_is_the_same_without_its_head_start(formula, options, monkeypatch):
    y, data = cohort(0.5)
    fit = st.cox(y, data, formula, **options)
    monkeypatch.setitem(st.cox.__globals__, "head_start", lambda f, zero, *_: (zero, f(zero)))
    from_zero = st.cox(y, data, formula, **options)
    np.testing.assert_allclose(fit.coef, from_zero.coef, rtol=1e-9)
    np.testing.assert_allclose(fit.covariance, from_zero.covariance, rtol=1e-6)


@pytest.mark.parametrize("order", ["time", "event"])
def test_the_outcome_is_recognised_in_a_large_sorted_table(order):
    y, data = cohort(0.5)
    data = data.assign(time=y.time, event=y.event, weeks=y.time / 7, fate=2 - y.event)
    data = data.sort_values(order)
    y = st.Outcome(data["time"], data["event"])
    for column in ("weeks", "fate"):
        with pytest.raises(ValueError, match=f"own time or event is in '{column}'"):
            st.cox(y, data, f"x + {column}")
