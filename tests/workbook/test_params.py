"""What is checked before a kernel starts, and what a notebook makes of its parameters."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import amlstats as aml
from amlstats.errors import InputError
from amlstats.workbook import Study, record
from amlstats.workbook.job import Job, read_job
from amlstats.workbook.locate import default_params, find_notebook, init, reference
from amlstats.workbook.params import gather
from amlstats.workbook.report import evaluate_into
from amlstats.workbook.run import run
from tests.workbook.workbook_support import ROOT, snapshot, write_notebook, write_study

DECLARES = """
%config InlineBackend.figure_format = "png"
data = None
require = ["fpr <= 2%"]
note: str = ""
loud = False
alpha = 1
sizes = [10]
anything = None
"""
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
OUT = Path("reports")


@pytest.fixture(autouse=True)
def _no_kernel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("papermill.execute_notebook", lambda *_, **__: pytest.fail("a kernel was started"))


def parameters(params="", overrides=()):
    path = write_study("study", declares=DECLARES, params=params)
    return Job.checked(*read_job(path, gather(overrides)), OUT / "study").parameters


@pytest.mark.parametrize(
    ("key", "texts", "expected"),
    [
        ("label", ["007"], "007"),
        ("subset", ["false"], False),
        ("seed", ["007"], 7),
        ("confidence", ["99%"], 0.99),
        ("predicted", ["a", "007"], ["a", "007"]),
        ("note", ["007"], "007"),
        ("loud", ["false"], False),
        ("alpha", ["0.5"], 0.5),
        ("sizes", ["20"], [20]),
        ("anything", ["007"], "007"),
    ],
)
def test_text_takes_the_type_of_its_parameter(key, texts, expected):
    value = parameters(overrides=[(key, text) for text in texts])[key]
    assert (value, type(value)) == (expected, type(expected))


def test_an_alias_repeats_a_value():
    assert parameters("predicted: &both [a, b]\nanything: *both")["anything"] == ["a", "b"]


def test_an_override_replaces_the_files_value():
    assert parameters("seed: -1\nbootstrap: 1000", [("seed", "3")]) == {"seed": 3, "bootstrap": 1000}


def test_values_that_yaml_reads_harmlessly_are_accepted():
    given = "subset: no\nnormal_label: 0\nlabel: '007'\nby:\nbootstrap: 2_000\nanything: 5\nid: 2024"
    expected = {"subset": False, "normal_label": 0, "label": "007", "by": None, "bootstrap": 2000}
    assert parameters(given) == expected | {"anything": 5, "id": "2024"}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ("confidance: 0.99", "no parameter 'confidance'. Did you mean 'confidence'"),
        ("confidence: 95", "confidence should be less than 1"),
        ("data: absent.csv", "absent.csv does not exist"),
        ("data: [params, absent.csv]", "absent.csv does not exist"),
        ("data: ''", "data must be a path"),
        ("data: []", "data must be a path"),
        ("patterns: absent.txt", "absent.txt does not exist"),
        ("metrics: [recal]", "recal"),
        ("require: fpr is small", "fpr is small"),
        ("label: [a, b]", "label takes one value"),
        ("seed: 1\nseed: 2", "'seed' is repeated on line 2"),
        ("population: {a: 1, a: 2}", "'a' is repeated"),
        ("normal_label: no", "reads normal_label: 'no' as False. Put the text in quotes"),
        ("label: 007", "reads label: '007' as 7"),
        ("seed: 010", "reads seed: '010' as 8"),
        ("positive_labels: [1.10]", "in quotes"),
        ("population: {NO: 100}", "in quotes"),
        ("note: 007", "in quotes"),
        pytest.param("seed: " + "[" * 50_000, "more than 20 levels", id="deep"),
        pytest.param("seed: " + "9" * 5000, "has over 100 digits", id="long number"),
        pytest.param("alpha: 0x" + "f" * 5000, "has over 100 digits", id="long hexadecimal"),
        pytest.param("note: " + "a" * 1_000_000, "over 1,000,000 bytes", id="large"),
        pytest.param(ALIASES, "over 100,000 values", id="aliases"),
        ("anything: &a [*a]", "not a valid params file"),
        ("note: !!timestamp x", "not a valid params file"),
        ("- seed", "key: value"),
        ("seed: [1", "not a valid params file.*line 1"),
        ("notebook: studdy", "no notebook 'studdy'.*Did you mean 'study'"),
    ],
)
def test_a_bad_params_file_is_refused_with_its_cause(params, message):
    with pytest.raises(InputError, match=message):
        parameters(params)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (("confidance", "0.99"), "'confidance'. Did you mean 'confidence'"),
        (("data", "absent.csv"), "absent.csv does not exist"),
        (("data", ""), "data must be a path"),
        (("bootstrap", "many"), "bootstrap must be a positive integer"),
    ],
)
def test_a_bad_override_refuses_the_whole_run(override, message):
    write_study("study", declares=DECLARES)
    write_study("plain")
    with pytest.raises(InputError, match=message):
        run([], [override], OUT)
    assert not OUT.exists()


def test_a_notebook_without_data_accepts_only_what_it_declares():
    path = write_study("plain", declares="seed = 0")
    assert read_job(path, {"seed": "1", "label": "x"})[1] == {"seed": "1"}
    with pytest.raises(InputError, match="No notebook of this run has a parameter 'label'"):
        run([path], [("label", "x")], OUT)


def test_two_files_with_one_stem_are_refused():
    Path("study.yaml").touch()
    with pytest.raises(InputError, match="would both write the report 'study'"):
        run([write_study("study"), Path("study.yaml")], [], OUT)


def test_a_missing_params_file_and_a_broken_notebook_are_bad_input(capsys):
    path = write_study("study")
    Path("notebooks/study.ipynb").write_text("not JSON")
    assert run([Path("absent.yaml"), path], [], OUT) == 2
    errors = capsys.readouterr().err
    assert "'absent.yaml' cannot be read" in errors
    assert "cannot be read as a notebook" in errors


@pytest.mark.parametrize("name", ["report.html", "result.json", "mine.ipynb"])
def test_a_report_never_overwrites_a_users_file(name):
    Path("mine").mkdir()
    Path("mine", name).write_text("my work")
    with pytest.raises(InputError, match="would be overwritten"):
        evaluate_into(Path("mine"), [], {"dataset": "golden"})
    assert snapshot("mine") == {Path("mine", name): b"my work"}


def test_a_destination_that_cannot_be_used_is_refused():
    write_study("study")
    Path("index.html").write_text("my site")
    with pytest.raises(InputError, match="would be overwritten"):
        run([], [], Path())
    with pytest.raises(InputError, match="is not a writable folder"):
        run([], [], Path("index.html/reports"))


def test_the_users_own_files_come_before_the_shipped_ones():
    assert default_params() == sorted((ROOT / "params").glob("*.yaml"))
    assert find_notebook("overview") == ROOT / "notebooks/overview.ipynb"
    own = write_study("overview")
    assert default_params() == [own]
    assert find_notebook("overview", ROOT / "params/overview.yaml") == Path("notebooks/overview.ipynb")


def test_a_notebook_is_found_beside_its_params_folder():
    notebook = write_notebook(Path("team/notebooks/monthly.ipynb"))
    found = find_notebook("monthly", Path("team/params/datasets/may.yaml"))
    assert found.samefile(notebook)
    assert find_notebook(reference(found)).samefile(notebook)
    assert find_notebook("../notebooks/monthly.ipynb", Path("team/notebooks/may.yaml")).samefile(notebook)


def test_a_study_is_a_snapshot_of_the_options():
    namespace = {"data": None, "seed": "3", "size": 40, "label": None, "frame": object()}
    study = Study(namespace)
    namespace["seed"] = 4
    assert (study.data, study.options.seed, study.options.bootstrap) == (None, 3, 2000)
    assert study.question() == {"seed": 3}
    assert study.options.size == 40


def test_demo_options_apply_only_without_data(monkeypatch):
    monkeypatch.setitem(vars(aml), "load_cases", lambda source, **options: (source, options))
    Path("mine.csv").touch()
    demo = {"predicted": ["rules"], "cluster": "account"}
    assert Study({"predicted": "a"}).load(**demo) == (
        None,
        {"dataset": "golden", "predicted": ("a",), "cluster": "account"},
    )
    assert Study({"data": "mine.csv", "seed": 1}).load(**demo) == (Path("mine.csv"), {})
    with pytest.raises(InputError, match="does not exist"):
        Study({"data": "absent.csv"})
    with pytest.raises(InputError, match="'paysim' needs its file"):
        Study({"dataset": "paysim"}).load()


def test_a_requirement_is_judged_on_the_golden_set_only_if_that_was_named():
    with pytest.raises(InputError, match="requirement, but these cases are generated"):
        Study({"data": None, "require": "fpr < 50%"}).load()
    assert Study({"dataset": "golden", "require": "fpr < 50%"}).load().placeholder
    aml.balanced_sample(dataset="golden", size=40).save("sample.csv")
    with pytest.raises(InputError, match="are generated"):
        aml.evaluate("sample.csv", require="fpr < 50%")
    with pytest.raises(InputError, match="are generated"):
        Study({"data": "sample.csv", "require": "fpr < 50%"}).load()
    assert aml.evaluate("sample.csv", dataset="golden", require="fpr < 50%").passed


def test_record_writes_only_when_asked(monkeypatch):
    result = SimpleNamespace(to_dict=lambda: {"format": 1})
    record(result)
    assert snapshot(".") == {}
    monkeypatch.setenv("AMLSTATS_RECORDS", ".")
    record(result, methods={"bca": result}, sizes=np.arange(2))
    expected = {"format": 1, "methods": {"bca": {"format": 1}}, "sizes": [0, 1]}
    assert json.loads(Path("result").read_bytes()) == expected


def test_a_notebook_does_not_import_the_runner():
    code = "import sys, amlstats.workbook; print({'papermill', 'nbconvert', 'nbformat'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_init_copies_the_workbook_and_keeps_the_users_files(capsys):
    Path("work/params").mkdir(parents=True)
    Path("work/params/overview.yaml").write_text("# mine")
    init(Path("work"))
    assert Path("work/params/overview.yaml").read_text() == "# mine"
    assert f"Kept   {Path('work/params/overview.yaml')}" in capsys.readouterr().out
    copied = {path.name: content for path, content in snapshot("work/notebooks").items()}
    assert copied == {path.name: path.read_bytes() for path in ROOT.glob("notebooks/*.ipynb")}
