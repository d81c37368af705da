import io
from datetime import datetime

import pytest
from numpy import nan
from numpy.testing import assert_array_equal
from openpyxl import Workbook

from firmfit.trainer.errors import InputError

DATA = [["id", "x"], ["A", 1], ["B", 2]]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_cells_of_every_type_below_a_title(load):
    rows = [
        [],
        [None, "Ward 3"],
        [None, "id", "sodium", "smoker", "seen", "y"],
        [None, "007", 1.234, True, datetime(2024, 1, 31), 1],
        [],
        [None, "008", "129,5", False, datetime(2024, 1, 31, 0, 1), 0],
        [None, "009", "#N/A", None, None, 1],
    ]
    table = load(saved(workbook(May=rows)))
    assert table.names == ["id", "sodium", "smoker", "seen", "y"]
    assert table.rows.tolist() == [4, 6, 7]
    assert table.text("id") == ["007", "008", "009"]
    assert table.text("y") == ["1", "0", "1"]
    assert_array_equal(table.numbers("sodium"), [1.234, 129.5, nan])
    assert table.categories("sodium")[1] == ["1.234", "129.5"]
    assert table.categories("smoker")[0].tolist() == [1, 0, -1]
    assert_array_equal(table.seconds("seen"), [0, 60, nan])


def test_several_tables_need_a_choice(load):
    content = saved(workbook(May=DATA, June=DATA[:2]))
    with pytest.raises(InputError, match=r'"May", "June".*--sheet'):
        load(content)
    with pytest.raises(InputError, match='no sheet "July"'):
        load(content, sheet="July")
    assert len(load(content, sheet="june")) == 1


def test_notes_and_empty_and_hidden_sheets_are_passed_over(load):
    book = workbook(Notes=[["From ward 3"]], Empty=[], Old=DATA[:2], May=DATA)
    book["Old"].sheet_state = "hidden"
    assert load(saved(book)).text("id") == ["A", "B"]


def test_a_cell_merged_downwards_fills_its_rows(load):
    book = workbook(May=DATA)
    book["May"].merge_cells("A2:A3")
    assert load(saved(book)).text("id") == ["A", "A"]


def test_no_header(load):
    content = saved(workbook(May=DATA[1:]))
    with pytest.raises(InputError, match="--columns"):
        load(content)
    assert load(content, columns=["id", "x"]).numbers("x").tolist() == [1, 2]


def test_header_row(load):
    assert load(saved(workbook(May=[["May"], [2023, 2024], [5, 7]])), header_row=2).names == ["2023", "2024"]


def test_unusable_workbooks(load):
    book = workbook(May=DATA)
    with pytest.raises(InputError, match="cut short"):
        load(saved(book)[:-100])
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        load(b"\xd0\xcf\x11\xe0" + bytes(600))
    with pytest.raises(InputError, match="is empty"):
        load(saved(workbook(May=[])))
    with pytest.raises(InputError, match="is empty"):
        load(saved(workbook(May=[])), sheet="May")
    book["May"]["XFD7000"] = "stray"
    with pytest.raises(InputError, match="reaches cell XFD7000"):
        load(saved(book))
