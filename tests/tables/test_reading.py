import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from peerassess.tables import TableError, read_table, write_xlsx

TEXT = 'name,note\r\nZoë Brandão,"first, second"\r\nJörg Weiß,café\r\n'
CELLS = [["Zoë Brandão", "first, second"], ["Jörg Weiß", "café"]]


def recognize(cells):
    return len({"name", "note"} & {cell.strip() for cell in cells})


def cells(source):
    return [row for _, row in read_table(source, "file", recognize).rows]


def saved(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def refusal(source):
    with pytest.raises(TableError) as caught:
        read_table(source, "file", recognize)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_cells(encoding):
    assert cells(TEXT.encode(encoding)) == CELLS


@pytest.mark.parametrize("separator", [";", "\t", "|"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_separators_and_line_ends_give_the_same_cells(separator, line_end):
    assert cells(line_end.join(separator.join(row) for row in [["name", "note"], *CELLS])) == CELLS


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table = read_table('Optics, spring\n\nname;note\na;"two\nlines"\n ; \nb\n', recognize=recognize)
    assert table.header_row == 3
    assert table.rows == [(4, ["a", "two\nlines"]), (6, ["b", ""])]


def test_unknown_header_is_found_below_a_title():
    assert read_table("Class list;;\nwho;what;where\na;b;c\n").header == ["who", "what", "where"]


@pytest.mark.parametrize("rest", ["b,c\nd,e\n", 'b,"c"\nd,e\n'])
def test_stray_quotation_mark_swallows_no_rows(rest):
    assert refusal(f'name,note\na,"oops\n{rest}').startswith(
        "file, row 2: a cell opens with a quotation mark"
    )


def test_quoted_cell_may_have_spaces_around_it():
    assert cells('name,note\n "a\nb" , "c, d"\n') == [["a\nb ", "c, d"]]


def test_workbook_cells_read_as_they_are_shown():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    sheet.append(["name", "note", "", "", ""])
    sheet.append([417, 0.75, 3.0, 7.5, datetime.fromisoformat("2027-03-01 09:30")])
    sheet["A2"].number_format, sheet["B2"].number_format = "00000", "0%"
    book.create_sheet("Old").append(["name", "note"])
    table = read_table(saved(book), "file", recognize)
    assert table.rows == [(2, ["00417", "75%", "3", "7.5", "2027-03-01 09:30:00"])]
    assert table.unread_sheets == ("Old",)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"name,note\na,b\0c\n", "line 2 holds a NUL byte"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old XLS format"),
        (b"%PDF-1.7", "PDF"),
        (write_xlsx(["name"], [["a"]])[:-40], "damaged"),
        (bytes(range(128, 256)), "not a table"),
        ("name,note\na," + "x" * 1_000_001, "longer than 1,000,000"),
        ("name,note" + ",x" * 5_000, "5,000 columns"),
        ("name,note" + "\n" * 4_000_001, "lines"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_file_is_refused_with_its_cause(source, cause):
    assert cause in refusal(source)


def test_zip_bomb_is_refused_unopened():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 8 * 2**20)
    assert "unpacks to 8 MB" in refusal(data.getvalue())


def test_missing_file_is_named(tmp_path):
    with pytest.raises(TableError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")


def test_escaped_emoji_in_a_workbook_is_one_character():
    book = openpyxl.Workbook()
    book.active.append(["name", "note"])
    book.active.append(["_xD83D__xDE00_", "cut _xD83D_"])
    assert cells(saved(book)) == [["😀", "cut \ufffd"]]
