"""A file as people really save it gives the clean file's result, or a message that names the cause."""

import gzip
import hashlib
import json

import numpy as np
import pandas as pd
import pytest

import amlstats as aml
from amlstats.io import files, origin

CLEAN = (
    "label,predicted,w,segment\nyes,yes,1.5,Zürich\nno,yes,2,Genève\nno,no,1250.25,Zürich\nyes,no,1,Genève\n"
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
CHINESE = "label,predicted,segment\n可疑,可疑,零售\n正常,可疑,对公\n正常,正常,零售\n"


def read(source, **options):
    result = aml.binary_eval_with_ci(source, **{"weight": "w", "by": "segment"} | options).to_dict()
    return result["counts"], result["metrics"]


@pytest.fixture(params=["copied", "scanned in place"])
def either_way(request, monkeypatch):
    if request.param == "scanned in place":
        monkeypatch.setattr(origin, "SHORT_BYTES", 0)
        monkeypatch.setattr(files, "LARGE_BYTES", 0)
    else:
        monkeypatch.setattr(origin, "SHORT_BYTES", 10**9)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", SEMICOLONS),
        ("a.csv", SEMICOLONS.replace("1250", "1.250")),
        ("a.csv", CLEAN.replace("1250.25", '"1,250.25"')),
        ("a.tsv", CLEAN.replace(",", "\t")),
        ("a.txt", CLEAN.replace(",", "|")),
        ("a.csv", CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.csv", SEMICOLONS.encode("cp1252")),
        ("a.CSV.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.csv", "Alerts, March\nExported by: risk,,,\n\n" + CLEAN),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.csv", CLEAN.replace("\nno", "\n\n,,,\nno") + "\n\n"),
        ("a.csv", CLEAN.replace("label,predicted", " Label , PREDICTED").replace("yes,", " YES ,")),
        ("a.csv", CLEAN.replace("\n", ",\n")),
        ("a[1]*.csv", CLEAN),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_ways_to_save_a_table(write, name, content):
    assert read(write(content, name)) == read(write(CLEAN, "clean.csv"))


def test_a_chinese_code_page(write):
    assert read(write(CHINESE.encode("gbk")), weight=None) == read(write(CHINESE, "clean.csv"), weight=None)


def test_encoding_overrides_the_guess(write):
    path = write("label,predicted,segment\n1,1,Москва\n".encode("cp1251"))
    assert aml.binary_eval(path, by="segment", encoding="cp1251").groups == ["Москва"]


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_json_as_pandas_saves_it(write, orient):
    clean = write(CLEAN)
    assert read(write(pd.read_csv(clean).to_json(orient=orient), "a.json")) == read(clean)


def test_a_workbook_with_a_title_and_a_notes_sheet(write, tmp_path):
    clean, path = write(CLEAN), tmp_path / "a.xlsx"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"About": ["March"]}).to_excel(book, sheet_name="notes")
        pd.read_csv(clean).to_excel(book, sheet_name="cases", startrow=3, startcol=1, index=False)
        book.sheets["cases"]["A1"] = "Alerts"
    assert read(path) == read(clean)


def test_two_sheets_of_cases_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for verdict, name in enumerate(["March", "April"]):
            pd.DataFrame({"label": [1], "predicted": [verdict]}).to_excel(book, sheet_name=name)
    with pytest.raises(aml.InputError, match=r"'March', 'April'. Choose one with sheet"):
        aml.load_cases(tmp_path / "a.xlsx")
    assert aml.binary_eval(tmp_path / "a.xlsx", sheet="April").tp == 1


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,predicted,x\n1,1,a\n0,0\n1,1,a\n", "line 3"),
        ("label,predicted,x\n1,1,a\n1,1,a\n0,0,a,b\n", "line 4"),
        ("label,predicted,x\n1,1,a\n0,0,0,\n", "line 3"),
        ("label,predicted\n7,1,1\n8,0,0\n", "line 2"),
        ('label,predicted,x\n1,1,"a\n0,0,b\n', "line 2"),
        ("label,predicted,Label\n1,1,0\n", "more than one column named 'label'"),
        ("label,predicted\n", "has no rows"),
        ("\n\n", "is empty"),
        ("gold_label,predicted\n1,1\n", "no column 'label'. Did you mean 'gold_label'"),
        ("label,prediction\n1,1\n", "no column 'predicted'. Did you mean 'prediction'"),
    ],
)
def test_a_broken_table_is_refused(write, content, message):
    with pytest.raises(aml.InputError, match=message):
        aml.binary_eval(write(content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"label": 1, "predicted": 1}\n{"label": 0, "pre', "line 2"),
        ("a.json", json.dumps([1, 2]), "one object for each case"),
        ("a.json", '[{"label": 1, "label": 0}]', "key twice"),
        ("a.parquet", CLEAN, "Cannot read"),
        ("a.xlsx", CLEAN, "Cannot read a.xlsx"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:30], "Cannot read a.csv.gz"),
    ],
)
def test_a_broken_file_is_refused(write, name, content, message):
    with pytest.raises(aml.InputError, match=message):
        aml.binary_eval(write(content, name))


@pytest.mark.parametrize(
    ("weights", "message"), [(['"1,250"', "2"], "decimals or thousands"), (['"1,5"', "2.5"], "mixes")]
)
def test_an_ambiguous_number_is_refused(write, weights, message):
    with pytest.raises(aml.InputError, match=message):
        aml.binary_eval(write("label,predicted,w\n1,1,{}\n0,0,{}\n".format(*weights)), weight="w")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(aml.InputError, match=r"gone\.csv does not exist"):
        aml.load_cases(tmp_path / "gone.csv")


def test_a_result_holds_its_file_s_hash(write):
    expected = {"name": "cases.csv", "sha256": hashlib.sha256(CLEAN.encode()).hexdigest()}
    assert aml.binary_eval(write(CLEAN)).provenance["inputs"] == [expected]


def test_a_file_that_changes_after_loading_is_not_counted_under_its_old_hash(tmp_path):
    rows = pd.DataFrame({"label": [1, 0], "predicted": [1, 0], "s": ["a", "b"]})
    rows.to_parquet(tmp_path / "a.parquet")
    cases = aml.load_cases(tmp_path / "a.parquet")
    pd.concat([rows, rows]).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(aml.InputError, match="has changed"):
        aml.binary_eval(cases, by="s")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 0], [1]), "differ in length"),
        (([], []), "no rows"),
        ((np.ones((2, 2)), [1, 0]), "one value for each case"),
        ((pd.Series([1, 0]), pd.Series([0, 1], [1, 0])), "different orders"),
        ((42,), "Cannot read cases from a int"),
        ((pd.DataFrame({"label": [1]}), "predicted"), "by keyword"),
    ],
)
def test_bad_arrays_are_refused(arguments, message):
    with pytest.raises(aml.InputError, match=message):
        aml.binary_eval(*arguments)


def test_rows_above_a_second_and_wider_header_are_not_a_title(write):
    with pytest.raises(aml.InputError, match="line 3"):
        aml.load_cases(write("label,predicted\n1,1\nlabel,predicted,note\n1,1,x\n0,0,y\n"))


def test_missing_values_count_in_every_form(write):
    nulls = write('{"label": 1, "predicted": 1}\n{"label": null, "predicted": null}', "a.jsonl")
    masked = {"label": np.ma.array([1, 1], mask=[0, 1]), "predicted": [1, 1]}
    dashes = {"label": ["-", ""], "predicted": [1, 1]}
    records = [{"label": 1, "predicted": 1, "tags": ["a"]}, {"predicted": 1}]
    for source in nulls, masked, dashes, records:
        with pytest.raises(aml.InputError, match="1 case unlabelled"):
            aml.load_cases(source, normal_label="-")


@pytest.mark.parametrize("region", ["香港", "Zürich", "Москва", "é", "دبي", "€"])
@pytest.mark.parametrize("before", [1, 80_000])
def test_one_word_of_utf8_is_read_as_utf8_wherever_it_comes(write, region, before):
    path = write("label,predicted,region\n" + "yes,yes,London\n" * before + f"no,no,{region}\n")
    result = aml.binary_eval(path, by="region")
    assert set(result.groups) == {"London", region}
    assert "encoding" not in result.provenance["inputs"][0]


def test_a_result_names_any_other_encoding(write):
    result = aml.binary_eval(write(CLEAN.encode("cp1252")), weight="w")
    assert "cases.csv was read as cp1252." in result.to_dict()["notes"]
    assert result.provenance["inputs"][0]["encoding"] == "cp1252"


@pytest.mark.usefixtures("either_way")
def test_a_late_byte_that_is_not_utf8_is_refused_without_its_row(write):
    content = b"label,predicted,name\n" + b"yes,yes,Somebody\n" * 70_000 + b"no,no,Ada M\xfcller\n"
    with pytest.raises(aml.InputError, match=r"(?i)set encoding") as refusal:
        aml.binary_eval(write(content), by="name")
    assert "Ada" not in str(refusal.value)


@pytest.mark.parametrize("separator", ";\t")
def test_a_dot_may_mark_thousands_unless_commas_part_the_fields(write, separator):
    text = "label,predicted,w\n1,1,1\n1,0,1.250\n"
    assert aml.binary_eval(write(text), weight="w").recall.estimate == pytest.approx(1 / 2.25)
    with pytest.raises(aml.InputError, match=r"dot of '1\.250' could mark decimals or thousands"):
        aml.binary_eval(write(text.replace(",", separator)), weight="w")
    settled = write((text + "0,0,2.5\n").replace(",", separator))
    assert aml.binary_eval(settled, weight="w").recall.estimate == pytest.approx(1 / 2.25)


@pytest.mark.usefixtures("either_way")
def test_a_repeated_header_is_no_case(write):
    result = aml.binary_eval(write("label,predicted\n1,1\n1,0\n0,0\n0,0\n" * 2), positive_labels="rest")
    assert (result.tp, result.fn, result.fp, result.tn) == (2, 2, 0, 4)
    with pytest.raises(aml.InputError, match="header again on line 3, in another order"):
        aml.binary_eval(write("label,predicted\n1,0\npredicted,label\n1,0\n"), positive_labels="rest")


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "row",
    [
        *["Total,1,1", "GRAND TOTAL:,2,1", ",Total,1", "合计,1,1", "Total,2", "Total (2 cases),1,1"],
        "Subtotal,1,1\nC,0,0",
        "Total,1,1\n,,\nExported on Monday,,",
        "Total,1,1\nExported on Monday",
        "Total,1,1\ncase,label,predicted\nC,1,1\nTotal,1,1",
    ],
)
def test_a_total_row_is_refused_by_its_line(write, row):
    with pytest.raises(aml.InputError, match=r"total row, .* on line 4"):
        aml.binary_eval(write(f"case,label,predicted\nA,1,1\nB,0,0\n{row}\n\n"))


@pytest.mark.parametrize(("length", "rest"), [(40_000_000, ""), (70_000_000, "\n0,0,x\n")])
def test_a_line_longer_than_the_engines_buffer_is_not_dropped(write, length, rest):
    path = write("label,predicted,note\n" + "1,1,x\n" * 99 + "1,0," + "a" * length + rest)
    with pytest.raises(aml.InputError, match=r"Line 101 .* over the limit"):
        aml.binary_eval(path)


def test_nor_is_one_at_the_end_of_an_archive(write):
    text = b"label,predicted,note\n" + (b"1,1," + b"x" * 70_000 + b"\n") * 999 + b"1,0," + b"a" * 40_000_000
    with pytest.raises(aml.InputError, match=r"Line 1001 .* over the limit"):
        aml.binary_eval(write(gzip.compress(text, 1), "a.csv.gz"))


def test_complex_numbers_are_carried_along_and_are_no_scores():
    gold = pd.DataFrame({"id": range(4), "label": [0, 1] * 2, "z": np.arange(4) + 1j})
    assert aml.binary_eval([gold, {"id": range(4), "predicted": [0, 1] * 2}]).read.cases == 4
    assert set(aml.balanced_sample(gold, size=4).to_frame().z) == set(map(str, gold.z))
    with pytest.raises(aml.InputError, match="'z' must hold finite numbers"):
        aml.evaluate(gold, score="z")


@pytest.mark.parametrize("column", ["label", "id", "note"])
def test_a_python_integer_too_long_to_spell_is_refused(column):
    value = [10**5000] if column == "note" else -(10**5000)
    with pytest.raises(aml.InputError, match="digits"):
        aml.balanced_sample({"label": [0, 1, 1]} | {column: [0, 1, value]}, size=2).to_frame()


def test_a_customer_may_be_called_total(write):
    assert len(aml.load_cases(write("customer,label,predicted\nTotal,1,1\nB,0,0\nTotal,0,0\n"))) == 3


def test_one_name_in_two_unicode_forms_is_one_segment():
    regions = ["Zürich", "Zürich", "Zu\u0308rich", "Ｚürich"]
    assert aml.binary_eval({"label": [1] * 4, "predicted": [1] * 4, "r": regions}, by="r").groups == [
        "Zürich"
    ]


def test_a_long_file_in_big_endian_utf_16(tmp_path):
    rows = "".join(f"c{at},{at % 2},1,a note about Müller and case {at}\n" for at in range(8000))
    (path := tmp_path / "a.csv").write_text(f"\ufeffid,label,predicted,note\n{rows}", "utf-16-be")
    assert aml.binary_eval(path).tp == 4000


@pytest.mark.usefixtures("either_way")
def test_a_row_that_is_shifted_into_an_empty_last_field_is_refused(write):
    with pytest.raises(aml.InputError, match="line 42"):
        aml.binary_eval(write("name,label,predicted,note\n" + "Smith,1,1,\n" * 40 + "Flat 2,1,0,0,\n"))
