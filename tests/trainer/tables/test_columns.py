import numpy as np
import pandas as pd
import pytest
from numpy import inf, nan
from numpy.testing import assert_array_equal

from firmfit.trainer.errors import InputError
from firmfit.trainer.support.notices import ReadingWarning
from firmfit.trainer.tables import as_table, category_key


@pytest.fixture(params=["file", "memory"])
def column(request, load):
    """A table whose column "x" holds these texts."""

    def column(*cells):
        if request.param == "memory":
            return as_table(pd.DataFrame({"x": cells}))
        return load("x,n\n" + "".join(f'"{cell}",1\n' for cell in cells))

    return column


def test_gaps_and_spellings_of_numbers(column):
    table = column("1.5", "", "?", "NA", "n/a", "-", "#DIV/0!", "-inf", "1e3", "\u22122", "1,234.5", " 7 ")
    assert table.kind("x") == "number"
    assert_array_equal(table.numbers("x"), [1.5, *[nan] * 6, -inf, 1000, -2, 1234.5, 7])


@pytest.mark.parametrize("stray", ["<LOD", "12O", "None", "10²", "1_0", "12 34"])
def test_a_stray_cell_is_refused_unless_listed(column, stray):
    table = column("1", "2", stray, "3")
    assert table.kind("x") == "number"
    with pytest.raises(InputError, match=f'column "x": "{stray}" is not a number'):
        table.numbers("x")
    assert_array_equal(table.numbers("x", missing=[stray]), [1, 2, nan, 3])


def test_the_message_counts_rows_as_an_editor_does(load):
    table = load("Ward 3\n\nid,sodium\n1,140\n\n2,13S\n3,139\n").take([2, 1])
    with pytest.raises(InputError) as error:
        table.numbers("Sodium")
    assert str(error.value) == (
        'patients.csv, row 6, column "sodium": "13S" is not a number. '
        "Correct it, or list it under missing in the schema. "
        'If the column holds codes, give it kind = "category" there, or leave it out with --drop.'
    )


def test_detection_limits_are_read_as_their_limits_and_counted(column):
    table = column("<0.010", "0.4", ">500", "≤ 2", ">=7", "<0.010", "")
    assert table.kind("x") == "number"
    with pytest.warns(ReadingWarning, match='column "x": cells such as "<0.010" .* limits: 5 of 7'):
        assert_array_equal(table.numbers("x"), [0.01, 0.4, 500, 2, 7, 0.01, nan])
    with pytest.warns(ReadingWarning, match="3 of 7"):
        assert_array_equal(table.numbers("x", missing=["<0.010"]), [nan, 0.4, 500, 2, 7, nan, nan])


def test_a_limit_takes_the_decimal_mark_of_its_column(load):
    with pytest.warns(ReadingWarning):
        assert load("x;y\n<1,250;1\n2,5;0\n").numbers("x").tolist() == [1.25, 2.5]
    with pytest.raises(InputError, match=r'"<1,250" could be 1.25 or 1250'):
        load("x;y\n<1,250;1\n2;0\n").numbers("x")


def test_two_numbers_in_one_cell(column):
    pressures = column(*(f"{110 + n}/{70 + n}" for n in range(20)), "", "130 / 85 mmHg")
    assert pressures.holds_pairs("x")
    with pytest.raises(InputError, match=r'"110/70" is two numbers. Split the column'):
        pressures.numbers("x")
    assert not column("0/1", "1/1", "0/0", "0/1").holds_pairs("x")
    assert not column(*(f"{n}/01/2024" for n in range(1, 20))).holds_pairs("x")


def test_missing_codes_match_by_value(column):
    table = column("120", "0.0", "-999", "80")
    assert_array_equal(table.numbers("x", missing=["0", "-999.0"]), [120, nan, nan, 80])
    assert table.numbers("x").tolist() == [120, 0, -999, 80]
    assert table.categories("x", missing=["0"])[1] == ["-999", "80", "120"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["<0.01", "<0.01", "<0.01", "0.4"], "number"),
        (["negative"] * 30 + [f"0.{n}" for n in range(11, 25)], "number"),
        ([f"{n} mg" for n in range(20)], "number"),
        (["", "NA"], "number"),
        (["<40", "40-60", ">60"], "text"),
        (["5 mg", "10 mg", "5 mg"], "text"),
        (["1:40", "1:20", "1:40"], "text"),
        (["True", "FALSE"], "text"),
        (["2024-01-31", "", "2024-02-01"], "date"),
    ],
)
def test_kind(column, cells, kind):
    assert column(*cells).kind("x") == kind


@pytest.mark.parametrize(
    ("cells", "codes", "names"),
    [
        (["yes ", "Yes", "YES", "Yes", "None", "NA", ""], [1, 1, 1, 1, 0, -1, -1], ["None", "Yes"]),
        (["10", "1", "1.0", "1,0", "2.50", "-1"], [3, 1, 1, 1, 2, 0], ["-1", "1", "2.5", "10"]),
        (["b", "10", "A", "9"], [3, 1, 2, 0], ["9", "10", "A", "b"]),
        (["TRUE", "False", "true"], [1, 0, 1], ["false", "true"]),
        (["-", "+", "++"], [2, 0, 1], ["+", "++", "-"]),
        (["-", "-"], [0, 0], ["-"]),
        (["1", "-", "0"], [1, -1, 0], ["0", "1"]),
        (["Zoe\u0308", "Zoë"], [0, 0], ["Zoë"]),
        (["9007199254740993", "", "9007199254740992"], [1, -1, 0], ["9007199254740992", "9007199254740993"]),
    ],
)
def test_categories(column, cells, codes, names):
    found, named = column(*cells).categories("x")
    assert (found.tolist(), named) == (codes, names)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["Bb", "bb", "BB", "other", "Other"], ["BB", "Bb", "bb", "Other"]),
        (["RR", "rr"], ["RR", "rr"]),
        (["A/a", "a/a", "A/A"], ["A/A", "A/a", "a/a"]),
        (["AaBb", "aabb", "AABb"], ["AABb", "AaBb", "aabb"]),
        (["No", "NO", "No", "yes", "YES", "yes"], ["No", "yes"]),
        (["M", "m", "M", "F"], ["F", "M"]),
    ],
)
def test_case_tells_only_genotypes_apart(column, cells, names):
    assert column(*cells).categories("x")[1] == names


@pytest.mark.parametrize(
    "cells", [["K", "k", "K"], ["mIU", "MIU"], ["AB", "Ab"], ["II", "Ii", "I", "III", "IV"]]
)
def test_a_merger_that_may_be_wrong_is_told(column, cells):
    with pytest.warns(ReadingWarning, match="are read as one category"):
        codes, _ = column(*cells).categories("x")
    assert codes[0] == codes[1]


def test_category_keys():
    assert {category_key(value) for value in (1, 1.0, "1", " 1.0", "1,0", np.int8(1))} == {"1"}
    assert {category_key(value) for value in (True, np.True_, "TRUE ")} == {"true"}
    assert {category_key(value) for value in (0.1, np.float32(0.1), ".10")} == {"0.1"}
    assert category_key(-0.0) == "0"


def test_text_is_as_written(column):
    assert column("007", "1.50", "NA", "").take([0, 3, 2, 1]).text("x") == ["007", "", "NA", "1.50"]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["5", "7.5"], [5, 7.5]),
        (["2024-01-31 23:59:00", "", "2024-02-01"], [0, nan, 60]),
        (["2024-01-01T10:00:00+01:00", "2024-01-01T10:00:00Z"], [0, 3600]),
        (["01/02/2024", "13/02/2024"], [0, 12 * 86400]),
        (["2/1/24", "2/13/24 1:00 PM"], [0, 12 * 86400 + 13 * 3600]),
        (["01.02.2024", "02.02.2024"], [0, 86400]),
        (["31 Jan 2024", "1 Feb 2024"], [0, 86400]),
        (["10:00:01", "10:00:02.5"], [0, 1.5]),
    ],
)
def test_seconds(column, cells, seconds):
    assert_array_equal(column(*cells).seconds("x"), seconds)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024"], '"01/02/2024" could have the day or the month first'),
        (["13/01/2024", "14/01/2024", "01/15/2024"], '"01/15/2024" is not a date'),
        (["2024-01-01", "2024-01-02", "today"], '"today" is not a date'),
    ],
)
def test_unclear_dates(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(*cells).seconds("x")


def test_find():
    table = as_table(pd.DataFrame([[1, 2, 3, 4]], columns=["Heart Rate", "µV", "pH", "PH"]))
    assert table.find(" heart  RATE") == "Heart Rate"
    assert table.find("\u03bcv") == "µV"
    assert table.find("PH") == "PH"
    assert table.has("heart rate")
    assert not table.has("heartrate")
    for name, message in [
        ("ph", 'could be column "pH" or "PH"'),
        ("heartrate", 'no column "heartrate". Did you mean "Heart Rate"'),
        ("sodium", 'Its columns are "Heart Rate", "µV"'),
    ]:
        with pytest.raises(InputError, match=message):
            table.find(name)


def test_data_frames():
    frame = pd.DataFrame(
        {
            "float": [0.5, nan],
            "single": np.float32([0.1, 2]),
            7: pd.array([3, pd.NA], dtype="Int64"),
            "flag": pd.array([True, None]),
            "level": pd.Categorical(["low", None], categories=["unused", "low"]),
            "when": pd.to_datetime(["2024-01-01", "2024-01-02"]),
        },
    ).set_axis([9, 4])
    table = as_table(frame)
    assert (table.source, table.named, table.rows.tolist()) == ("the data", True, [1, 2])
    assert list(map(table.kind, table.names)) == ["number", "number", "number", "text", "text", "date"]
    assert np.shares_memory(table.numbers("float"), frame["float"].to_numpy())
    assert_array_equal(table.numbers("float", missing=["0.5"]), [nan, nan])
    assert frame["float"].iloc[0] == 0.5
    assert_array_equal(table.numbers("single", missing=["0.1"]), [nan, 2])
    assert table.categories("single")[1] == ["0.1", "2"]
    assert_array_equal(table.numbers("7"), [3, nan])
    assert table.text("flag") == ["true", ""]
    assert table.categories("level")[1] == ["low"]
    assert table.seconds("when").tolist() == [0, 86400]


def test_arrays_and_lists():
    array = np.arange(6.0).reshape(3, 2)
    table = as_table(array)
    assert (table.names, table.named) == (["x0", "x1"], False)
    assert np.shares_memory(table.numbers("x1"), array)
    assert table.take([False, True, True]).rows.tolist() == [2, 3]
    assert as_table(table) is table
    rows = as_table([[1, "a"], [None, nan]])
    assert_array_equal(rows.numbers("x0"), [1, nan])
    assert rows.categories("x1")[0].tolist() == [0, -1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no rows"),
        ([1, 2], "2-D array"),
        ([[1], [1, 2]], "equal length"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), 'both named "1"'),
    ],
)
def test_unusable_data(data, message):
    with pytest.raises(InputError, match=message):
        as_table(data)


def test_digest_follows_the_content():
    digests = [as_table(rows).digest for rows in ([[1, "a"]], [[1.0, "a"]], [[2, "a"]], [[1, "b"]])]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3
