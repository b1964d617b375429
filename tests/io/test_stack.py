"""A folder or a pattern of files is one table."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

import amlstats as aml
from amlstats.io import files, origin

JAN, FEB = "label,predicted\n1,1\n1,0\n0,0\n", "Predicted;LABEL\n1;1\n1;0\n"


def cells(source, by, **options):
    counts = aml.binary_eval(source, by=by, **options).to_dict()["counts"]
    return {c["group"]: (c["tp"], c["fp"], c["tn"], c["fn"]) for c in counts if c["group"]}


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("pattern", ["", "*", "*.csv", "**/*.csv", "**.csv", "[jf]??.csv"])
def test_each_row_knows_its_file(write, tmp_path, monkeypatch, pattern, large):
    monkeypatch.setattr(files, "LARGE_BYTES", 0 if large else 1000)
    monkeypatch.setattr(origin, "SHORT_BYTES", 0 if large else 1000)
    for name, content in {
        "jan.csv": JAN + "\n,\n",
        "feb.csv": FEB,
        "README.txt": "x",
        "._jan.csv": "x",
    }.items():
        write(content, name)
    assert cells(tmp_path / pattern, "file") == {"jan.csv": (1, 0, 1, 1), "feb.csv": (1, 1, 0, 0)}
    inputs = aml.binary_eval(tmp_path / pattern).provenance["inputs"]
    assert [file["name"] for file in inputs] == ["feb.csv", "jan.csv"]


def test_partitioned_parquet_matches_pandas(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(2, size=(400, 2)), columns=["label", "predicted"])
    rows["region"], rows["month"] = rng.choice(["São Paulo/SP", "007"], 400), rng.choice(["01", "02"], 400)
    rows.to_parquet(tmp_path / "cases.parquet", partition_cols=["month", "region"])
    (tmp_path / "cases.parquet" / "_SUCCESS").touch()
    for by in "region", "month":
        assert cells(tmp_path / "cases.parquet", by) == cells(rows, by)
    assert cells(tmp_path / "cases.parquet" / "month=*", "month") == cells(rows, "month")


def test_one_scan_of_parquet_gives_the_table_that_stacking_does(tmp_path, monkeypatch):
    rows = pd.DataFrame(
        {"label": [1, 0, 1, 0], "predicted": [1, 1, 0, 0], "file": "x", "k": ["a'", None, "b", "b"]}
    )
    for number in range(4):
        folder = tmp_path / f"k={rows['k'].fillna('__HIVE_DEFAULT_PARTITION__')[number]}"
        folder.mkdir(exist_ok=True)
        columns = ["label", "predicted", "file"] if number < 3 else ["predicted", "label", "file"]
        rows[columns].iloc[[number]].to_parquet(folder / f"{number}[x].parquet", index=False)
    with monkeypatch.context() as patch:
        patch.delattr(files, "stack")
        at_once = aml.load_cases(tmp_path).to_frame()
        copy = shutil.copy(tmp_path / "k=b/2[x].parquet", tmp_path / "k=b/copy.parquet")
        with pytest.raises(aml.InputError, match=r"2\[x\]\.parquet and k=b/copy\.parquet hold the same rows"):
            aml.load_cases(tmp_path)
    copy.unlink()
    monkeypatch.setattr(files, "stack_parquet", lambda *_: None)
    pd.testing.assert_frame_equal(at_once, aml.load_cases(tmp_path).to_frame())


def test_files_of_other_formats_and_types_stack(write, tmp_path):
    write("label,predicted,branch,file\n1,1,7,a\n", "a.csv")
    pd.DataFrame({"label": [0], "predicted": [True], "branch": [7.0], "file": "a"}).to_parquet(
        tmp_path / "b.pq"
    )
    write("label,predicted,branch,file\n", "none yet.csv")
    assert cells(tmp_path, "branch") == {"7": (1, 1, 0, 0)}
    assert list(cells(tmp_path, "source_file")) == ["a.csv", "b.pq"]


def test_a_float32_score_at_the_threshold_alerts_beside_a_float64_one(tmp_path):
    for name, kind, label in ("a", "float32", 1), ("b", "float64", 0):
        pd.DataFrame({"label": [label], "s": np.array([0.7], kind)}).to_parquet(tmp_path / f"{name}.parquet")
    result = aml.binary_eval(tmp_path, score="s", threshold=0.7)
    assert (result.tp, result.fp) == (1, 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("z.csv", "label,verdict\n1,1\n", "z.csv lacks 'predicted', which jan.csv has"),
        ("z.csv", "label,predicted,x\n1,1,1\n", "jan.csv lacks 'x', which z.csv has"),
        ("z.csv", JAN, "jan.csv and z.csv hold the same rows"),
        ("z.csv", JAN.replace(",", ";").replace("\n", "\r\n"), "the same rows"),
        ("z.csv.gz", gzip.compress(JAN.encode(), mtime=0), "the same rows"),
        ("z.csv", "label,predicted\n1,1\n1\n", "z.csv has 1 field on line 3"),
    ],
)
def test_files_that_do_not_stack_are_named(write, tmp_path, name, content, message):
    write(JAN, "jan.csv"), write(content, name)
    with pytest.raises(aml.InputError, match=message):
        aml.load_cases(tmp_path)


def test_files_that_only_start_alike_stack(write, tmp_path):
    for name, last in ("a.csv", "1,1\n"), ("b.csv", "1,0\n"):
        write("label,predicted\n" + "0,0\n" * 150 + last, name)
    assert len(aml.load_cases(tmp_path)) == 302


def test_too_many_files_are_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 1)
    write(JAN, "jan.csv"), write(FEB, "feb.csv")
    with pytest.raises(aml.InputError, match="2 files, over the limit of 1"):
        aml.load_cases(tmp_path)


@pytest.mark.parametrize(("pattern", "message"), [("", "holds no file"), ("*.csv", "No file matches")])
def test_nothing_to_stack(tmp_path, pattern, message):
    with pytest.raises(aml.InputError, match=message):
        aml.load_cases(tmp_path / pattern)


def test_a_report_among_the_files_is_not_one_of_them(write, tmp_path):
    (tmp_path / "report").mkdir()
    for name, content in {"jan.csv": JAN, "report/result.json": "{}", "report/report.html": ""}.items():
        write(content, name)
    assert len(aml.load_cases(tmp_path)) == 3


@pytest.mark.parametrize(("with_commas", "with_semicolons"), [("2.5", "1.250"), ("1.250", "2,5")])
def test_one_files_decimal_mark_settles_nothing_in_another(write, tmp_path, with_commas, with_semicolons):
    write(f"label,predicted,w\n1,1,{with_commas}\n", "jan.csv")
    write(f"label;predicted;w\n1;0;{with_semicolons}\n", "feb.csv")
    with pytest.raises(aml.InputError, match="could mark decimals or thousands"):
        aml.binary_eval(tmp_path, weight="w")
