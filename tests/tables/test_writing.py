import csv
import io
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from peerassess.tables import TableError, read_table, write_csv, write_xlsx

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "＝1+1"]
texts = st.text(st.sampled_from("'=+-@ \t\r\n\",;1_x") | st.characters(exclude_categories=["Cs", "Cc", "Cn"]))


def test_csv_text_never_starts_a_formula():
    written = write_csv(["text"], [[formula] for formula in FORMULAS]).decode()
    assert list(csv.reader(io.StringIO(written, newline="")))[1:] == [["'" + each] for each in FORMULAS]


def test_csv_numbers_stay_numbers_and_zero_is_not_missing():
    row = [-1.5, Decimal("7.50"), 0, None, float("nan"), "00417", "-"]
    assert write_csv(list("abcdefg"), [row]).splitlines()[1] == b"-1.5,7.50,0,,,00417,-"


def test_workbook_has_text_and_numbers_but_no_formula():
    data = write_xlsx(list("abcde"), [["=1+1", "00417", Decimal("7.5"), 0, None]])
    row = openpyxl.load_workbook(io.BytesIO(data)).active[2]
    assert [cell.value for cell in row] == ["=1+1", "00417", 7.5, 0, None]
    assert [cell.data_type for cell in row[:4]] == ["s", "s", "n", "n"]


def test_text_that_looks_like_a_workbooks_own_markup_stays_text():
    text = '<r><t>a</t></r></is></c><c r="B2"><f>1+1</f></c><c r="C2" t="inlineStr"><is><r><t>b</t></r>'
    row = openpyxl.load_workbook(io.BytesIO(write_xlsx(["name"], [[text]]))).active[2]
    assert [cell.value for cell in row] == [text]


def test_workbook_refuses_text_it_would_cut_short():
    with pytest.raises(TableError, match="use CSV"):
        write_xlsx(["text"], [["x" * 40_000]])


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(texts, min_size=1, max_size=5))
@example([*FORMULAS, "'=1", "''", "-5", "_x000D_", 'a" \nb'])
def test_reader_gets_the_text_back(write, cells):
    data = write(["id", "text"], [["x", cell] for cell in cells])
    table = read_table(data, recognize=lambda header: header == ["id", "text"])
    assert [row[1] for _, row in table.rows] == cells
