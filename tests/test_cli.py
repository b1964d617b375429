"""The command line, as a shell would call it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import amlstats as aml
from amlstats.cli import main
from tests.workbook.workbook_support import write_study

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
        pytest.param(
            f"eval cases.csv --seed {'9' * 5000}", "seed holds a number of over 100 digits", id="long"
        ),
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
    "options", ["--predicted p --normal-label -1", "--score s --threshold -0.5 --normal-label -1"]
)
def test_a_value_may_be_negative(amlstats, write, options):
    write("label,p,s\n1,1,0.3\n1,1,-0.2\n1,-1,-0.9\n-1,-1,-2\n")
    status, out, _ = amlstats(f"eval cases.csv --json {options}")
    assert (status, [json.loads(out)["counts"][0][cell] for cell in ("tp", "fn", "tn")]) == (0, [2, 1, 1])


@pytest.mark.parametrize("name", ["seed", "label", "threshold", "confidence", "population"])
def test_a_number_too_long_to_print_is_refused_in_python_too(name):
    with pytest.raises(aml.InputError, match=f"{name} holds a number of over 100 digits"):
        aml.evaluate(dataset="golden", **{name: {"a": 10**5000} if name == "population" else 10**5000})


def test_too_many_pairs_times_resamples_are_refused_before_any_is_drawn(amlstats, write):
    names = ",".join(f"d{number}" for number in range(100))
    write(f"label,{names}\n" + "".join(f"{bit}{f',{bit}' * 100}\n" for bit in (0, 1)))
    status, _, err = amlstats(f"eval cases.csv --predicted {names} --bootstrap 1000000")
    assert status == 2
    assert "4,950 pairs" in err


def test_json_with_a_report_is_still_json(amlstats, tmp_path):
    status, out, _ = amlstats("eval cases.csv --label gold --predicted new --json --report out")
    assert status == 0
    assert json.loads(out)["metrics"] == json.loads((tmp_path / "out/result.json").read_text())["metrics"]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_traceback_kernel_or_scratch_file(sent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    waits = (
        "import os, tempfile, time\ntempfile.mkstemp()\nos.symlink(str(os.getpid()), 'pid')\ntime.sleep(99)"
    )
    write_study("slow", waits)
    Path("scratch").mkdir()
    command = [sys.executable, "-c", "from amlstats.cli import main; main()", "run"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as running:
        while not Path("pid").is_symlink() and running.poll() is None:
            time.sleep(0.05)
        running.send_signal(sent)
        assert running.stderr.read().strip() == "Aborted!"
    assert running.returncode == 128 + sent
    assert list(Path("scratch").iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").readlink().name), 0)


def test_help_loads_no_heavy_library():
    code = "import sys, amlstats.cli; print(*{'numpy', 'pandas', 'duckdb', 'papermill'} & sys.modules.keys())"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )


def test_ctrl_c_while_the_libraries_load_leaves_no_traceback(write, tmp_path):
    write("import signal\nsignal.raise_signal(signal.SIGINT)", "click.py")
    stopped = subprocess.run([sys.executable, "-m", "amlstats"], cwd=tmp_path, capture_output=True)
    assert (stopped.returncode, stopped.stderr) == (130, b"")
