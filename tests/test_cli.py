"""The command line, as a shell would call it."""

import json
import subprocess
import sys

import pytest

import amlstats as aml
from amlstats.cli import main

CASES = "id,gold,old,new,s\n" + "".join(
    f"{i},{int(i < 40)},{int(i % 3 == 0)},{int(i < 38)},{-i}\n" for i in range(200)
)


@pytest.fixture
def amlstats(monkeypatch, capsys, tmp_path, write):
    write(CASES)
    monkeypatch.chdir(tmp_path)

    def call(line, *more):
        monkeypatch.setattr(sys, "argv", ["amlstats", *line.split(), *more])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_json_is_the_result_of_the_api(amlstats):
    status, out, _ = amlstats("eval cases.csv --label gold --predicted old --predicted new --seed 4 --json")
    expected = aml.leaderboard("cases.csv", label="gold", predicted=["old", "new"], seed=4)
    assert (status, json.loads(out)) == (0, expected.to_dict())


@pytest.mark.parametrize(("requirement", "status"), [("recall>=70%", 0), ("fpr<=1%", 3), ("recall<=50%", 3)])
def test_a_pipeline_can_stop_on_a_requirement(amlstats, requirement, status):
    assert amlstats("eval cases.csv --label gold --predicted new --require", requirement)[0] == status


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval gone.csv", "does not exist"),
        ("eval", "There is no data"),
        ("eval cases.csv --label gld", "Did you mean 'gold'"),
        ("eval cases.csv --label gold --label old", "takes one value"),
        ("eval cases.csv --confidance 0.9", "--confidence"),
        ("eval cases.csv --confidence 95", "confidence should be less than 1"),
        ("sample cases.csv --label gold --size 20 --out cases.csv", "exists, with other content"),
        ("judge cases.csv --model m --out v.jsonl", "base_url is required"),
    ],
)
def test_bad_input_exits_2_with_its_cause(amlstats, line, message):
    status, out, err = amlstats(line)
    assert (status, out) == (2, "")
    assert message in err


def test_sample_then_eval_with_no_options(amlstats):
    _, out, _ = amlstats("sample cases.csv --label gold --predicted old,new --size 40 --out s.csv")
    assert "20 of 160 normal and 20 of 40 suspicious" in out
    assert "weighted to stand for 200" in " ".join(amlstats("eval s.csv")[1].split())


@pytest.mark.parametrize(
    ("options", "notebook"),
    [
        ("--predicted new", "day136_metrics"),
        ("--predicted old,new", "day140_leaderboard"),
        ("--score s --budget 30", "scores"),
    ],
)
def test_a_report_holds_the_figures_that_were_printed(amlstats, tmp_path, options, notebook):
    status, out, _ = amlstats(f"eval cases.csv --label gold --json --report out {options}")
    printed, stored = json.loads(out), json.loads((tmp_path / "out/result.json").read_text())
    assert (status, stored["notebook"]) == (0, notebook)
    assert all(stored[key] == printed[key] for key in ("counts", "metrics", "comparisons", "settings"))


def test_help_loads_no_heavy_library():
    code = "import sys, amlstats.cli; print(*{'numpy', 'pandas', 'duckdb', 'papermill'} & sys.modules.keys())"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
