import pandas as pd
import pytest

import amlstats as aml
from amlstats.datasets.golden import generate
from amlstats.datasets.schema import SCHEMA
from amlstats.detectors import rules
from amlstats.detectors.features import UNITS_PER_DOLLAR
from amlstats.errors import InputError
from amlstats.io.engine import Engine

START = pd.Timestamp("2025-01-10 12:00")


def assess(frame, names=("rules",), threads=2):
    engine = Engine()
    engine.connection.execute(f"SET threads = {threads}")
    found = rules.assess(engine.query("FROM {frame}", frame=frame[list(SCHEMA)]), engine, names).df()
    assert len(found) == len(frame)
    return found.set_index("id").loc[frame["id"]].reset_index()


def payments(*rows, currency="US Dollar", channel="Wire"):
    frame = pd.DataFrame(rows, columns=["day", "sender", "receiver", "amount"])
    when = START + pd.to_timedelta(frame["day"], unit="D")
    return frame.assign(id=frame.index.astype(str), timestamp=when, currency=currency, channel=channel)


def verdicts(*rows, **same):
    return list(assess(payments(*rows, **same))["rules"])


@pytest.fixture(scope="module")
def golden():
    frame = generate()
    return frame.merge(assess(frame))


@pytest.mark.parametrize(
    ("days", "amount", "same", "expected"),
    [
        ([0, 1, 3], 9500, {}, "structuring"),
        ([0, 1, 3], 8000, {}, "structuring"),
        ([0, 1, 3], 10_000, {}, "normal"),
        ([0, 1], 9500, {}, "normal"),
        ([0, 4, 8], 9500, {}, "normal"),
        ([0, 1, 3], 9500, {"channel": "Wire"}, "normal"),
        ([0, 1, 3], 9500, {"channel": None}, "normal"),
        ([0, 1, 3], 9500, {"currency": "Yen"}, "normal"),
        ([0, 1, 3], 1_000_000, {"currency": "Yen"}, "structuring"),
        ([0, 1, 3], 9500, {"currency": None, "channel": "CASH_IN"}, "structuring"),
    ],
)
def test_split_cash(days, amount, same, expected):
    found = verdicts(*[(day, "pocket", "a", amount) for day in days], **{"channel": "Cash"} | same)
    assert found == [expected] * len(days)


def test_a_relay_is_layering_unless_it_waits_or_keeps_the_money():
    assert verdicts((0, "a", "b", 50_000), (3, "b", "c", 48_000)) == ["layering"] * 2
    assert verdicts((0, "a", "b", 50_000), (4, "b", "c", 48_000)) == ["normal"] * 2
    assert verdicts((0, "a", "b", 50_000), (1, "b", "c", 20_000)) == ["normal"] * 2


def test_a_relay_is_followed_across_currencies():
    rows = (0, "a", "b", 50_000), (1, "b", "c", 4.1)
    assert verdicts(*rows, currency=["US Dollar", "Bitcoin"]) == ["layering"] * 2


def test_the_rates_are_those_of_the_payments_that_change_currency(data):
    rows = pd.read_csv(data / "amlworld/HI-Small_Trans_sample_all_positives.csv")
    rows = rows[rows["Payment Currency"] != rows["Receiving Currency"]]
    paid = rows["Amount Paid"] / rows["Payment Currency"].map(UNITS_PER_DOLLAR)
    received = rows["Amount Received"] / rows["Receiving Currency"].map(UNITS_PER_DOLLAR)
    large = paid > 500
    assert {*rows["Payment Currency"][large], *rows["Receiving Currency"][large]} == set(UNITS_PER_DOLLAR)
    assert (paid / received)[large].to_numpy() == pytest.approx(1, abs=1e-4)


def test_paying_oneself_is_no_relay():
    assert verdicts((0, "a", "a", 50_000), (1, "a", "b", 50_000)) == ["normal"] * 2


def test_a_fan_out_is_layering():
    spread = [(1, "b", f"c{number}", 2000) for number in range(5)]
    assert verdicts((0, "a", "b", 10_000), *spread) == ["layering"] * 6
    assert verdicts(*spread) == ["normal"] * 5


def test_a_funnel_is_a_mule_only_if_the_money_leaves():
    paid_in = [(0, f"a{number}", "b", 900) for number in range(4)]
    assert verdicts(*paid_in, (1, "b", "c", 3400)) == ["mule"] * 5
    assert verdicts(*paid_in) == ["normal"] * 4


def test_a_currency_without_a_rate_is_refused():
    with pytest.raises(InputError, match="no exchange rate for 'Doubloon'"):
        verdicts((0, "a", "b", 1), currency="Doubloon")


def test_the_rules_are_good_but_imperfect_on_the_golden_set(golden):
    alert, positive = golden["rules"].ne("normal"), golden["label"].ne("normal")
    assert alert[positive].groupby(golden["label"]).mean().between(0.5, 0.95).all()
    assert 0.002 < alert[~positive].mean() < 0.02
    assert {"cash business", "house purchase", "group holiday"} <= set(golden["behaviour"][alert])
    assert golden["rules"].eq(golden["label"])[alert & positive].mean() > 0.9


def test_the_score_is_graded_and_agrees_with_the_verdict(golden):
    assert golden["rules_score"].between(0, 1).all()
    assert golden["rules_score"].nunique() > 5000
    assert golden["rules_score"].ge(rules.THRESHOLD).equals(golden["rules"].ne("normal"))


def test_row_order_and_threads_change_nothing(golden):
    shuffled = assess(golden.sample(frac=1, random_state=0), rules.BUILT_IN, threads=1)
    assert shuffled.set_index("id").loc[golden["id"]].reset_index().equals(assess(golden, rules.BUILT_IN, 4))


def test_the_baselines():
    frame = payments((0, "a", "b", 10_000), (1, "b", "c", 6000), (9, "b", "c", 9999.5))
    assert assess(frame, ["large_amount", "velocity"]).to_dict("list") == {
        "id": ["0", "1", "2"],
        "large_amount": [1, 0, 0],
        "large_amount_score": [10_000, 6000, 9999.5],
        "velocity": [1, 1, 0],
        "velocity_score": [6000, 6000, 0],
    }


def test_a_built_in_verdict_is_not_taken_for_its_score():
    with pytest.raises(InputError, match="Set score to 'velocity_score'"):
        aml.load_cases(dataset="golden", score="velocity", threshold=5000)
    cases = aml.load_cases(dataset="golden", score="velocity_score", threshold=5000)
    assert aml.binary_eval(cases).tp == aml.binary_eval(dataset="golden", predicted="velocity").tp > 0
