"""Runs in real kernels, of notebooks that are built here."""

import json
import re
import sys
from pathlib import Path
from unittest.mock import ANY

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup

from amlstats.errors import InputError
from amlstats.results.view import PLACEHOLDER_WARNING
from amlstats.workbook import RunError, refresh
from amlstats.workbook.folder import publish
from amlstats.workbook.run import run
from tests.workbook.workbook_support import RECORD, STUDY, result_of, snapshot, write_notebook, write_study

OUT = Path("reports")


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def soup(*parts):
    return BeautifulSoup(Path(*parts).read_text(encoding="utf-8"), "html.parser")


def test_a_report_is_three_files_from_the_callers_interpreter_and_folder(capfd, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    Path("cases.csv").write_text("the caller's file")
    write_study(
        "study",
        "import os, sys\nprint(sys.executable, os.environ['TQDM_DISABLE'], repr(label), open(data).read())",
        "os.system('echo from a subprocess')",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
        declares="data = None",
        params="data: cases.csv",
        kernel="not-installed",
    )
    assert run([], [("label", "007")], OUT) == 0
    assert {path.name for path in snapshot("reports/study")} == {"study.ipynb", "report.html", "result.json"}
    expected = {"format": 1, "notebook": "study", "parameters": {"data": "cases.csv", "label": "007"}}
    assert expected.items() <= result_of("study").items()
    page = soup("reports/study/report.html")
    assert page.title.text == "A title"
    assert f"{sys.executable} 1 '007' the caller's file" in page.main.text
    assert "import" not in page.main.text
    assert len(page.select("img[src^='data:image/png']")) == 1
    assert not page.select(".banner")
    assert capfd.readouterr() == (f"Wrote {OUT / 'study/report.html'}\nIndex: {OUT / 'index.html'}\n", "")

    Path("again.yaml").write_text(page.footer.pre.text)
    assert run([Path("again.yaml")], [], OUT) == 0
    assert expected.items() <= result_of("again").items()


def test_a_failure_keeps_the_earlier_report_and_marks_it(capsys):
    write_study("study", "assert not broken, 'Ann Lee'", declares="broken = False")
    assert run([], [], OUT) == 0
    earlier = snapshot("reports/study")

    assert run([], [("broken", "true")], OUT) == 1
    assert "raised AssertionError: Ann Lee" in capsys.readouterr().err
    assert snapshot("reports/study") == earlier | {OUT / "study/LATEST_RUN_FAILED.txt": ANY}
    assert re.search(r"latest run failed.*earlier run", soup("reports/index.html").text, re.DOTALL)
    assert "Ann Lee" not in soup("reports/index.html").text

    assert run([], [], OUT) == 0
    assert "failed" not in soup("reports/index.html").main.text
    assert snapshot("reports/study").keys() == earlier.keys()
    with pytest.raises(InputError):
        run([], [("brokn", "true")], OUT)
    assert "latest run failed" in soup("reports/index.html").text


def test_early_ends_are_failures_that_do_not_stop_the_others(capsys):
    write_study("exits", "import sys; sys.exit(0)", "1")
    write_study("dies", "import os; os._exit(0)")
    write_study("other")
    write_study("links", text="# Links\n[a](other.ipynb#top) [b](exits.ipynb) [c](absent.ipynb)")
    assert run([], [], OUT) == 1
    errors = capsys.readouterr().err
    assert "Failed exits: A cell called sys.exit" in errors
    assert "Failed dies: The kernel stopped" in errors
    assert sorted(path.name for path in OUT.glob("[!.]*")) == ["index.html", "links", "other"]
    page = soup("reports/links/report.html")
    assert [link["href"] for link in page.select("a")] == ["../other/report.html#top"]
    assert "a b c" in page.main.text


def test_bad_input_in_a_notebook_is_shown_without_a_traceback(capsys):
    write_study("study", "from amlstats.errors import InputError\nraise InputError('No such column.')")
    write_study("typo", params="sed: 1")
    assert run([], [], OUT) == 2
    errors = capsys.readouterr().err.splitlines()
    assert errors[0].startswith("Failed typo: The notebook typo has no parameter 'sed'.")
    assert errors[1:] == ["Failed study: No such column."]


@pytest.mark.parametrize(("verdict", "status"), [("passed", 0), ("failed", 3), ("inconclusive", 3)])
def test_a_requirement_sets_the_status_and_the_report_is_written(verdict, status, capsys):
    result = {
        "summary": ["The answer.", "The details."],
        "requirements": [{"requirement": "fpr <= 2%", "detector": "llm", "verdict": verdict}],
        "provenance": {
            "placeholder": True,
            "created": "2026-05-01T09:30:15+00:00",
            "inputs": [{"name": "a.csv", "sha256": "abc123"}],
        },
        "settings": {"seed": 0},
    }
    write_study("study", RECORD.format(result), declares="data = None", params="require: fpr <= 2%")
    assert run([], [], OUT) == status
    assert f"{verdict}: fpr <= 2% (llm)" in capsys.readouterr().out
    entry = " ".join(soup("reports/index.html").section.text.split())
    word = {"passed": "Met", "failed": "Failed", "inconclusive": "Not shown to be met"}[verdict]
    assert (
        entry == f"A title study · 2026-05-01 09:30 UTC placeholder data The answer. {word} fpr <= 2% for llm"
    )
    page = soup("reports/study/report.html")
    assert "Placeholder" in page.select_one(".banner").text
    assert "abc123" in page.footer.text
    assert "seed: 0" in page.footer.text


def test_a_page_on_the_golden_set_says_placeholder_once():
    shown = "result = aml.binary_eval_with_ci(study.load())\nrecord(result)\ndisplay(result, result)"
    write_study("study", STUDY, shown, declares="data = None")
    assert run([], [], OUT) == 0
    assert soup("reports/study/report.html").text.count(PLACEHOLDER_WARNING) == 1


def test_a_requirement_that_nothing_judged_is_not_a_pass():
    write_study("study", declares="data = None", params="require: fpr <= 2%")
    with pytest.raises(InputError, match="does not judge 'fpr <= 2%'"):
        run([], [], OUT)


def test_a_blank_data_key_does_not_pass_a_requirement_on_the_golden_set(capsys):
    Path("monthly.yaml").write_text("notebook: day136_metrics\ndata:\nrequire: fpr <= 90%")
    assert run([Path("monthly.yaml")], [], OUT) == 2
    assert "are generated" in capsys.readouterr().err


def test_the_rerun_section_holds_every_value_that_took_effect_and_no_folder(tmp_path, tmp_path_factory):
    cases = tmp_path_factory.mktemp("私的") / "cases.csv"
    cases.write_text("label,s\n1,0.9\n1,0.2\n0,0.6\n0,0.1\n")
    write_study(
        "study",
        STUDY,
        "import warnings\nwarnings.warn(f'Mind {data}')",
        "record(aml.evaluate(study.load(), **study.question()), nan=float('nan'))",
        declares="data = None\nconfidence = 0.99\nseed = 3 + 4\nthreshold = 0.5\nnote = 'mine'\nby = 's'",
        params=f"data: {cases}\nscore: s\nby:",
    )
    assert run([], [], OUT) == 0
    stated = soup("reports/study/report.html").footer.pre.text
    saved = {"notebook": "study", "confidence": 0.99, "seed": 7, "threshold": 0.5, "note": "mine"}
    assert yaml.safe_load(stated) == saved | {"data": "cases.csv", "score": "s", "by": None}
    assert result_of("study")["nan"] is None
    for content in snapshot(OUT).values():
        assert str(tmp_path.parent).encode() not in content
        assert b"ipykernel_" not in content
    nbformat.validate(json.loads((OUT / "study/study.ipynb").read_bytes()))


def test_a_notebooks_own_pictures_are_embedded():
    Path("notebooks").mkdir()
    Path("notebooks/flow chart.png").write_bytes(b"picture")
    write_study("study", text="# A\n![a](flow%20chart.png) ![b](https://example.org/b.png)")
    assert run([], [], OUT) == 0
    page = soup("reports/study/report.html")
    assert [image["src"] for image in page.select("img")] == ["data:image/png;base64,cGljdHVyZQ=="]
    assert "[picture: b.png]" in page.main.text


def test_a_failed_write_leaves_no_part_of_a_report():
    Path("study").mkdir()
    Path("study/file").touch()
    with pytest.raises(RunError, match="Cannot write"):
        publish(Path("study"), {"report.html": "written", "file/below": "not written"})
    assert list(Path("study").iterdir()) == [Path("study/file")]


def test_refreshing_twice_gives_the_same_bytes_and_a_failure_changes_nothing():
    good = write_notebook(Path("notebooks/good.ipynb"), "import os\nprint(os.path.basename(os.getcwd()))")
    bad = write_notebook(Path("notebooks/bad.ipynb"), "1 / 0")
    assert refresh.main([str(good)]) == 0
    first = snapshot("notebooks")
    assert refresh.main([str(good), str(bad)]) == 1
    assert snapshot("notebooks") == first
    assert rb'"notebooks\n"' in first[good]
    assert b"papermill" not in first[good]
