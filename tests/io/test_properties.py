"""Random tables, saved in random ways, read back cell for cell, whether scanned in place or copied."""

import csv
import gzip
import io
import json
import random

import pytest

from amlstats.errors import InputError
from amlstats.io import files, origin
from amlstats.io.engine import Engine
from amlstats.io.formats import delimited, records
from amlstats.io.sources import open_table

WORDS = [
    "1",
    "0",
    "007",
    "1.50",
    "Zürich",
    "香港",
    'a "b"',
    '5"',
    "a,b",
    "a;b",
    "x\ny",
    "x\r\ny",
    "#1",
    "NULL",
    "\\",
    "",
]
VALUES = [0, 1, -7, 7.0, 0.25, 10**20, True, False, None, float("nan"), "7.0", "true", "null", *WORDS]
HEADER = ["id", "label", "predicted", "note"]


@pytest.fixture(scope="module")
def engine():
    return Engine()


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(files, "LARGE_BYTES", 0)
    monkeypatch.setattr(origin, "SHORT_BYTES", 0)


def cells(path, engine):
    rows = open_table(path, engine, HEADER[:3]).to_pandas()
    return [list(rows.columns), *rows.astype(object).where(rows.notna(), "").to_numpy().tolist()]


def outcome(path, engine):
    try:
        return cells(path, engine)
    except InputError as error:
        return str(error)


def random_csv(rng):
    """A table and its lines. Its first rows give no warning of anything that is put after them."""
    rows = [HEADER, *([f"c{n}", *rng.choices(WORDS, k=3)] for n in range(90))]
    if rng.random() < 0.3:
        rows[80][:2] = "", "1"
    separator, ending = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    quoting, lines = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    return rows, lines, separator, ending


@pytest.mark.parametrize("seed", range(60))
def test_a_csv_reads_back_however_it_is_saved(write, engine, seed):
    rng = random.Random(seed)
    rows, lines, separator, ending = random_csv(rng)
    empty = [
        ending,
        "\n",
        "\r\n",
        " " + ending,
        separator + ending,
        separator * 3 + ending,
        separator * 9 + ending,
    ]
    for extra in rng.sample([*empty, lines[0], "\ufeff" + lines[0], lines[0].upper()], rng.randrange(3)):
        lines.insert(rng.randrange(70, len(lines) + 1), extra)
    text = rng.choice(["", "", "", "March" + ending * 2]) + "".join(lines)
    content = text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
    path = write(gzip.compress(content), "a.csv.gz") if rng.random() < 0.2 else write(content)
    assert cells(path, engine) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_title_empty_rows_and_a_repeated_header_need_no_copy(write, engine, monkeypatch, encoding, ending):
    lines = ["Alerts, March", "", "id,label", "a,Zürich", "", ",", "id,label", "b,Genève", ""]
    monkeypatch.delattr(delimited, "read_grid")
    path = write(ending.join(lines).encode(encoding))
    assert cells(path, engine) == [["id", "label"], ["a", "Zürich"], ["b", "Genève"]]


@pytest.mark.parametrize("title", ['"Alerts\nMarch"\n\n', "March\r\n", "March\r", '5" disk\n'])
def test_no_title_takes_a_case_with_it(write, engine, title):
    assert cells(write(title + "id,label\n" + "0,0\n" * 3), engine) == [["id", "label"], *[["0", "0"]] * 3]


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_csv_has_one_outcome_and_its_rows_stay_out_of_the_message(write, engine, monkeypatch, seed):
    rng = random.Random(seed)
    _, lines, separator, ending = random_csv(rng)
    fields = rng.choices(["Ada Quill", '"Ada Quill', 'Ada"', '"Ada"x', "", "Total"], k=rng.randrange(1, 7))
    lines.insert(rng.choice([75, len(lines)]), separator.join(fields) + ending)
    path = write("".join(lines))
    scanned = outcome(path, engine)
    monkeypatch.setattr(delimited, "_in_place", lambda *arguments: arguments[-1]())
    assert scanned == outcome(path, engine)
    assert isinstance(scanned, list) or "Ada" not in scanned


@pytest.mark.parametrize("seed", range(30))
def test_json_scanned_in_place_reads_as_the_same_records_copied(write, engine, monkeypatch, seed):
    rng = random.Random(seed)
    items = [{"id": f"c{n}", "label": rng.choice(VALUES), "note": rng.choice(WORDS)} for n in range(150)]
    items[rng.randrange(110, 150)] = {"late": rng.choice(VALUES), "id": "last"}
    expected = cells(write(json.dumps({"cases": items}), "wrapped.json"), engine)
    lines = [json.dumps(item, ensure_ascii=seed % 2) for item in items]
    lines.insert(rng.randrange(150), "")
    monkeypatch.delattr(records, "_copy")
    assert cells(write(rng.choice(["\n", "\r\n"]).join(lines), "a.jsonl"), engine) == expected
    assert cells(write(json.dumps(items, indent=rng.choice([None, 1])), "a.json"), engine) == expected


@pytest.mark.parametrize("end", ["", ",", ",]", ", null]", ", 3]", "]]", '{"a": 2}]', ', {"a": 1, "a": 2}]'])
def test_a_long_list_that_is_cut_short_or_damaged_is_refused(write, engine, end):
    assert isinstance(outcome(write("[" + ", ".join(['{"a": 1}'] * 150) + end, "a.json"), engine), str)


@pytest.mark.parametrize("line", ['{"a": 1, "a": 2}', '{"a": "Ada', "[1]", "null", '{"a": 1}{"a": 2}', "Ada"])
def test_a_late_fault_in_json_lines_is_refused_without_its_content(write, engine, line):
    message = outcome(write('{"a": 1}\n' * 150 + line, "a.jsonl"), engine)
    assert "line 151" in message or "key twice" in message
    assert "Ada" not in message
