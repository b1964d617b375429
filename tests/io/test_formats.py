"""What is particular to each format, and the limits of each."""

import gzip
import pickle
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

import amlstats as aml
from amlstats.io import origin
from amlstats.io.formats import arrays, records, workbook


def cells(source, **options):
    result = aml.binary_eval(source, **options)
    return result.tp, result.fp, result.tn, result.fn


@pytest.fixture
def book(tmp_path):
    def book(rows, merged=(), **cells):
        made = openpyxl.Workbook()
        for row in rows:
            made.active.append(row)
        for span in merged:
            made.active.merge_cells(span)
        for place, value in cells.items():
            made.active[place] = value
        made.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return book


def test_a_merged_cell_belongs_to_each_of_its_rows_and_a_merged_title_is_no_header(book):
    rows = [
        ["March"],
        [],
        ["region", "label", "predicted"],
        ["north", 1, 1],
        [None, 1, 0],
        [],
        ["south", 0, 0],
    ]
    frame = aml.load_cases(book(rows, ["A1:C2", "A4:A6"])).to_frame()
    assert frame["region"].tolist() == ["north", "north", "south"]


@pytest.mark.parametrize("across", ["0", "1"])
def test_cells_merged_down_an_ods_column_are_refused(tmp_path, across):
    cell = f'<table:table-cell table:number-rows-spanned="2" table:number-columns-spanned="{across}">'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", cell)
    with pytest.raises(aml.InputError, match="merged across rows"):
        aml.load_cases(tmp_path / "a.ods")


def test_a_row_of_errors_is_a_case_with_no_label(book):
    path = book([["label", "predicted"], [1, 1], ["#REF!", "#REF!"], ["#DIV/0!", "#N/A"], [0, 0]])
    with pytest.raises(aml.InputError, match="2 cases unlabelled"):
        aml.load_cases(path, positive_labels="rest")


def test_a_stray_cell_is_ignored_nearby_and_named_far_away(book):
    rows = [["label", "predicted"], [1, 1], [0, 0]]
    assert len(aml.load_cases(book(rows, XFD90=" "))) == 2
    with pytest.raises(aml.InputError, match="reaches cell XFD20000"):
        aml.load_cases(book(rows, XFD20000=" "))


@pytest.mark.parametrize("member", ["xl/worksheets/sheet1.xml", "xl/workbook.xml"])
def test_a_damaged_workbook_is_refused(book, tmp_path, member):
    with zipfile.ZipFile(book([["label", "predicted"], *[[1, 1]] * 50])) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    with zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut:
        for name, content in (parts | {member: parts[member][: len(parts[member]) // 2]}).items():
            cut.writestr(name, content)
    with pytest.raises(aml.InputError, match=r"Cannot read cut\.xlsx"):
        aml.load_cases(tmp_path / "cut.xlsx")


def test_parquet_decimals_are_the_numbers_that_they_hold(tmp_path):
    flags = [Decimal("0E-10"), Decimal("1.0000000000")]
    pd.DataFrame({"id": flags, "label": flags, "s": flags}).to_parquet(tmp_path / "a.parquet")
    sources = [tmp_path / "a.parquet", {"id": ["1", "0"], "predicted": [1, 0]}]
    assert cells(sources) == (1, 0, 1, 0)
    assert cells(sources[0], score="s", threshold=0.5) == (1, 0, 1, 0)


def test_a_half_precision_score_is_the_number_that_it_prints_as(tmp_path):
    pytest.importorskip("pyarrow", "15")
    rows = pd.DataFrame({"label": [1, 0], "s": np.array([0.1, 0.09], np.float16)})
    rows.to_parquet(tmp_path / "a.parquet")
    np.savez(tmp_path / "a.npz", **rows)
    for source in rows, tmp_path / "a.parquet", tmp_path / "a.npz":
        assert cells(source, score="s", threshold=0.1) == (1, 0, 1, 0)


def test_npz_arrays_are_columns(tmp_path):
    proba, path = [[0.2, 0.8], [0.6, 0.4], [0.3, 0.7]], tmp_path / "a.npz"
    others = {"classes": [0, 1], "seed": 7, "region": np.array([b"n", b"s", b"n"])}
    np.savez_compressed(path, y=[[1], [1], [0]], proba=proba, **others)
    result = aml.binary_eval(path, label="y", score="proba.1", threshold=0.5, by="region")
    assert (result.tp, result.fn, result.fp, result.groups) == (1, 1, 1, ["n", "s"])
    with pytest.raises(aml.InputError, match=r"no column 'label'.*'y'"):
        aml.load_cases(path)


def test_npz_is_never_unpickled(write, tmp_path):
    np.savez(tmp_path / "a.npz", label=np.array(["yes", None]), predicted=[1, 1])
    with pytest.raises(aml.InputError, match=r"astype\(str\)"):
        aml.load_cases(tmp_path / "a.npz")
    with pytest.raises(aml.InputError, match=r"Cannot read b\.npz"):
        aml.load_cases(write(pickle.dumps({"label": [1]}), "b.npz"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "[" * 100_000, "levels"),
        ("a.jsonl", '{"label": 1, "x": ' + "[" * 500_000 + "]" * 500_000 + "}", "levels"),
        ("a.json", '[{"label": 1, "predicted": ' + "9" * 5000 + "}]", "300 digits"),
        ("a.csv.gz", "label,predicted\n1," + "1" * 3000, "Line 2 .* limit of 2,000 characters"),
        ("a.jsonl.gz", '{"label": 1}\n' + "\n" * 3000, "limit of 2,000 empty lines"),
        ("a.csv.gz", "label,predicted\n" + "\n" * 3000, "limit of 2,000 empty lines"),
        ("a.csv.gz", "March\nlabel,predicted\n" + ",\n" * 3000, "limit of 2,000 empty lines"),
        ("a.csv", "label" + ",x" * 5000 + "\n1" + ",1" * 5000, "limit of 5,000"),
        ("a.json.gz", " " * 1_100_000, "limit of 1,000,000 characters"),
    ],
    ids=lambda value: value[:12],
)
def test_text_past_a_limit_is_refused(write, monkeypatch, name, content, message):
    monkeypatch.setattr(origin, "MAX_LINE", 2000 if name.endswith(".gz") else origin.MAX_LINE)
    monkeypatch.setattr(origin, "MAX_EMPTY_LINES", 2000)
    monkeypatch.setattr(records, "MAX_DOCUMENT", 1_000_000)
    with pytest.raises(aml.InputError, match=message):
        aml.load_cases(write(gzip.compress(content.encode()) if name.endswith(".gz") else content, name))


@pytest.mark.parametrize("rest", [b"\n", b"1"])
def test_a_small_archive_of_one_line_or_of_empty_ones_is_never_scanned(write, rest):
    start = b"label,predicted\n" + b"1,1\n" * 100_000
    assert origin.InputFile(write(gzip.compress(start), "a.csv.gz")).scannable()
    assert not origin.InputFile(write(gzip.compress(start + rest * 9_000_000, 1), "a.csv.gz")).scannable()


def test_an_archive_past_its_limit_is_refused(book, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100)
    monkeypatch.setattr(arrays, "MAX_UNPACKED_BYTES", 100)
    np.savez(tmp_path / "a.npz", label=np.ones(100))
    for path in book([["label"], [1]]), tmp_path / "a.npz":
        with pytest.raises(aml.InputError, match="unpacks to over the limit"):
            aml.load_cases(path)
