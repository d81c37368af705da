import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from firmfit.trainer.errors import InputError
from firmfit.trainer.support.notices import ReadingWarning
from firmfit.trainer.tables import limits, read_table, reading
from support import TABLES, public_table

CLEAN = "age,sodium,sex\n61,137.5,f\n48,,m\n75,129.25,f\n"
SAVED = {
    "clean": (CLEAN, [2, 3, 4]),
    "bom": ("\ufeff" + CLEAN, [2, 3, 4]),
    "utf-16": (CLEAN.encode("utf-16"), [2, 3, 4]),
    "crlf": (CLEAN.replace("\n", "\r\n"), [2, 3, 4]),
    "cr": (CLEAN.replace("\n", "\r"), [2, 3, 4]),
    "no last line end": (CLEAN.strip(), [2, 3, 4]),
    "tabs": (CLEAN.replace(",", "\t"), [2, 3, 4]),
    "bars": (CLEAN.replace(",", "|"), [2, 3, 4]),
    "spaces": ("age sodium sex\n61   137.5 f\n48      NA m\n75  129.25 f\n", [2, 3, 4]),
    "space after comma": (CLEAN.replace(",", ", "), [2, 3, 4]),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), [2, 3, 4]),
    "quoted decimal commas": ('age,sodium,sex\n61,"137,5",f\n48,"",m\n75,"129,25",f\n', [2, 3, 4]),
    "separator hint": ("sep=;\n" + CLEAN.replace(",", ";"), [3, 4, 5]),
    "title": ("Ward 3\n\n" + CLEAN, [4, 5, 6]),
    "title of two lines": ('"Ward 3\nMay",,\n' + CLEAN, [3, 4, 5]),
    "export details": ("Exported,2024-05-01,\nRows:,3,\n,,\n" + CLEAN, [5, 6, 7]),
    "group names": ("Patient,Blood,\n" + CLEAN, [3, 4, 5]),
    "numbered columns": ("1,2,3\n" + CLEAN, [3, 4, 5]),
    "numbers below the names": (CLEAN.replace("sex\n", "sex\n1,2,3\n"), [3, 4, 5]),
    "quotes after spaces": (CLEAN.replace(",f", ', "f"'), [2, 3, 4]),
    "underline": (CLEAN.replace("sex\n", "sex\n---,------,---\n"), [3, 4, 5]),
    "blank rows": ("age,sodium,sex\n\n61,137.5,f\n  \n48,,m\n,,\n75,129.25,f\n\n", [3, 5, 7]),
    "bare separators": (CLEAN + ",,\n,,\n", [2, 3, 4]),
    "comma ends every row": (CLEAN.replace("\n", ",\n"), [2, 3, 4]),
    "comma ends every record": (CLEAN.replace("\n", ",\n").replace("sex,", "sex"), [2, 3, 4]),
    "comma ends the header": (CLEAN.replace("sex", "sex,"), [2, 3, 4]),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(load, form):
    content, rows = SAVED[form]
    table = load(content)
    assert table.names == ["age", "sodium", "sex"]
    assert table.rows.tolist() == rows
    assert table.text("age") == ["61", "48", "75"]
    assert_array_equal(table.numbers("sodium"), [137.5, nan, 129.25])
    assert table.categories("sex")[0].tolist() == [0, 1, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("encoding", "name", "word", "given"),
    [
        ("cp1252", "Créatinine (µmol/L)", "Féminin", "cp1252"),
        ("cp1251", "Давление", "женский", "cp1251"),
        ("utf-8", "age", "≥65", None),
        ("utf-16-be", "µV", "≥65", None),
        ("utf-8", "µV", "±°", None),
        ("utf-8", "Presión", "Sí", None),
        ("cp874", "น้ำหนัก", "หญิง", "cp874"),
    ],
)
def test_encodings(load, encoding, name, word, given):
    table = load((f"{name};sex\n" + f"1,5;{word}\n" * 30).encode(encoding), encoding=given)
    assert table.names == [name, "sex"]
    assert table.categories("sex")[1] == [word]


@pytest.mark.parametrize(
    ("encoding", "word", "read"), [("cp1252", "Féminin", "Féminin"), ("cp1250", "łagodny", "³agodny")]
)
def test_a_file_taken_for_windows_1252_says_so(load, encoding, word, read):
    content = ("age,ward\n" + "61,east\n" * 30_000 + f"48,{word}\n").encode(encoding)  # far from the start
    with pytest.warns(ReadingWarning, match=f'Windows-1252, which gives "{read}".*--encoding'):
        assert load(content).text("ward")[-1] == read


@pytest.mark.parametrize("header", ["age,sodium", ",age,sodium"])
def test_row_numbers_shift_nothing(load, header):
    table = load(f"{header}\n1,61,137\n2,48,140\n")
    assert table.names == ["", "age", "sodium"]
    assert table.numbers("age").tolist() == [61, 48]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("Na,K\n140,4\n", ["Na", "K"]),
        ("400,410,420,y\n1,5,2,0\n3,1,1,1\n", ["400", "410", "420", "y"]),
        ("sex,y\nm,yes\nf,no\nm,no\n", ["sex", "y"]),
        ("a,b\n?,?\n?,?\n", ["a", "b"]),
        ("heart rate\n60\n70\n", ["heart rate"]),
    ],
)
def test_unusual_headers(load, content, names):
    assert load(content).names == names


@pytest.mark.parametrize(
    "content",
    [
        "61,f,1\n48,m,0\n75,f,1\n",
        "?,f,?\n48,m,0\n75,f,1\n",
        "<5,f,?\n48,m,0\n75,f,1\n",
        "12O,f,\n48,m,0\n75,f,1\n",
        "P1,,\nP2,4,5\nP3,5,6\n",
        "m,yes,a\nf,no,a\nm,no,b\n",
        "x,yes,c\nf,yes,a\nf,yes,a\n",
    ],
)
def test_a_first_record_is_never_a_header_and_never_lost(load, content):
    with pytest.raises(InputError, match="--columns"):
        load(content)
    assert load(content, columns=["a", "b", "c"]).rows.tolist() == [1, 2, 3]


def test_columns_that_repeat_the_header_add_no_record(load):
    table = load(CLEAN, columns=["Age", "sodium", "sex"])
    assert table.numbers("age").tolist() == [61, 48, 75]


@pytest.mark.parametrize(
    ("content", "options", "names", "rows"),
    [
        ("2023,2024\n5,7\n", {"header_row": 1}, ["2023", "2024"], [2]),
        ("note\n" * 300 + "a,b\n5,7\n", {"header_row": 301}, ["a", "b"], [302]),
        ("a,a\n5,7\n", {"header_row": 1, "columns": ["x", "y"]}, ["x", "y"], [2]),
        ("low,low\n5,7\n6,8\n", {"header_row": 0, "columns": ["x", "y"]}, ["x", "y"], [1, 2, 3]),
        ("a,b\nlow,high\n5,7\n6,8\n", {"header_row": 1}, ["a", "b"], [2, 3, 4]),
        ("smoker,y\nsmoker,yes\nnever,no\n", {"header_row": 1}, ["smoker", "y"], [2, 3]),
        ("a^b\n5^7\n", {"separator": "^"}, ["a", "b"], [2]),
        ("weight\n70,5\n64,2\n", {"separator": "tab"}, ["weight"], [2, 3]),
        ("sex y\nm yes\nf no\n", {"separator": "space"}, ["sex", "y"], [2, 3]),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_options_settle_the_layout(load, content, options, names, rows):
    table = load(content, **options)
    assert (table.names, table.rows.tolist()) == (names, rows)


def test_text_that_pyarrow_could_convert_stays_text(load):
    table = load("n,flags,seen,smoker\n1,0x1F,2024-01-31T10:00,TRUE\n2,0x20,2024-02-01T10:00,1\n")
    assert table.categories("flags")[1] == ["0x1F", "0x20"]
    assert table.categories("seen")[1] == ["2024-01-31T10:00", "2024-02-01T10:00"]
    assert table.categories("smoker")[1] == ["1", "true"]


@pytest.mark.parametrize(
    "content", ["a,b,c\n1,2,3\n4,5,6\n7,8,9\n", "id,visit,ward\n1,2,\n2,1,east\n3,1,west\n"]
)
def test_a_record_that_counts_upwards_is_kept(load, content):
    assert load(content).rows.tolist() == [2, 3, 4]


def test_a_record_of_gaps_is_kept(load):
    assert load("a,b\n1,2\nNA,NA\n,\n3,4\n").rows.tolist() == [2, 3, 5]


def test_quoted_separators_and_line_breaks(load):
    table = load('note,x\n"mild, stable",1\n"two\nlines",2\n5\'10",3\n')
    assert table.text("note") == ["mild, stable", "two\nlines", "5'10\""]
    assert table.rows.tolist() == [2, 3, 4]


MANY = "1,2\n" * 300  # more than is searched for the header


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "patients.csv is empty"),
        ("a,b\n", {}, "no rows"),
        ("a,b,a\n1,2,3\n", {}, 'columns 1 and 3 are both named "a"'),
        ("a,b\n" + MANY + "3\n4,5\n", {}, "row 302: 1 field where 2"),
        ("a,b\n" + MANY + "3,4,5\n", {}, "row 302: 3 fields where 2"),
        ("a,b\n" + MANY + '"3,4"\n', {}, "row 302: 1 field where 2"),
        ("a,b\n" + MANY + '3,"x\n4,y\n5,"z\n', {}, "row 302: a quote is unmatched"),
        ("a,b\n" + "1,2,\n" * 300 + "1,2,3\n", {}, "row 302: more values than the header"),
        ("weight,y\n70,5,1\n64,2,0\n", {}, "row 2: 3 fields where 2"),
        ("weight\n70,5\n64,2\n", {}, "row 2: 2 fields where 1"),
        ("age,sodium\nyears,mmol/L\n61,137\n48,140\n", {}, "row 2: this looks like units"),
        ("id,x\nA,1\nB,2\nTotal,3\n", {}, 'row 4: "Total" looks like totals'),
        ("id,x,y\nA,1,0\nB,2,1\n,,\nFrom ward 3,,\n", {}, "row 5: .* a note"),
        (CLEAN, {"columns": ["a", "b", "c"]}, "row 1: this looks like a header"),
        ("1,2\n3,4\n", {"columns": ["a"]}, "has 2 columns, but --columns names 1"),
        (CLEAN, {"encoding": "klingon"}, "cannot be read as klingon"),
        (CLEAN, {"decimal": ";"}, "--decimal must be"),
        (CLEAN, {"separator": "::"}, "--separator must be one"),
        (CLEAN, {"header_row": 9}, "nothing in row 9"),
        (CLEAN, {"header_row": -1}, "nothing in row -1"),
        (CLEAN, {"header_row": 0}, "--columns"),
        ("a,b\n1,ťŹ\n".encode("cp1250"), {}, "cannot be read as Windows-1252.*--encoding"),
        ("ward,x,y\nA,10,1\nA,20,0\nB,60,0\nMean,30,0.333\n", {}, '"Mean" looks like totals.*move it'),
        (CLEAN, {"sheet": "May"}, "not a workbook"),
        (bytes(range(256)) * 9, {}, "is not text"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_refusals_name_the_cause(load, content, options, message):
    with pytest.raises(InputError, match=message):
        load(content, **options)


def test_total_can_be_a_category(load):
    assert len(load("surgery,x\nTotal,1\nPartial,2\nTotal,3\n")) == 3


def test_a_last_row_whose_category_is_average_is_a_record(load):
    table = load("age,diet,y\n40,poor,1\n60,good,0\n50,poor,1\n50,average,0\n")
    assert table.text("diet")[-1] == "average"


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_the_decimal_mark_is_proved_or_asked_for(load, cell, point, comma):
    with pytest.raises(InputError, match=r'row 2, column "x": .* could be 1.234 or 1234.*--decimal'):
        load(f"x;y\n{cell};2\n").numbers("x")
    assert load(f"x;y\n{cell};2\n", decimal=".").numbers("x") == [point]
    assert load(f"x;y\n{cell};2\n", decimal=",").numbers("x") == [comma]
    assert load(f"x;y\n{cell};2.5\n").numbers("x") == [point]
    assert load(f"x;y\n{cell};2,5\n").numbers("x") == [comma]


def test_a_decimal_mark_first_seen_far_down(load):
    table = load("x;y\n" + "1;2\n" * 300 + "1.234;2\n0,5;2\n")
    assert table.numbers("x")[-2:].tolist() == [1234, 0.5]


def test_text_first_seen_far_down(load):
    table = load("x,y\n" + MANY + "high,2.5\n")
    assert table.numbers("y")[-1] == 2.5
    with pytest.raises(InputError, match='row 302, column "x": "high" is not a number'):
        table.numbers("x")


def test_long_decimals_reach_the_nearest_double(load):
    table = load("x\n0.000000123456789012345678\n0.30000000000000004\n")
    assert table.numbers("x").tolist() == [1.23456789012345678e-7, 0.1 + 0.2]


def test_digest_is_that_of_the_bytes(load):
    # printf 'x\r\n1\r\n' | sha256sum
    assert load("x\r\n1\r\n").digest == "eacfc544fa2eb45c119cece76777d3b7087ba7ac82b26080c941bd65350f806a"


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (limits, "MAX_ROWS", 2, "3 rows, and the limit is 2"),
        (limits, "MAX_COLUMNS", 2, "3 columns, and the limit is 2"),
        (limits, "MAX_CELLS", 8, "9 cells, and the limit is 8"),
        (reading, "MAX_FILE_BYTES", 10, "larger than the limit"),
    ],
)
def test_limits(load, monkeypatch, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match=message):
        load(CLEAN)


SHAPES = {
    "heart_failure": (299, 13, 0), "cleveland": (303, 14, 0), "coimbra": (116, 10, 0), "wdbc": (569, 32, 1),
    "ilpd": (583, 11, 1), "hcv": (615, 14, 2), "parkinsons": (195, 24, 1), "early_diabetes": (520, 17, 16),
    "eeg_eye": (14_980, 15, 0),
}  # fmt: skip


@pytest.mark.parametrize("name", TABLES)
def test_public_tables(name):
    path, entry = public_table(name)
    table = read_table(path, columns=entry.get("columns"))
    numeric = [table.numbers(column) for column in table.names if table.kind(column) == "number"]
    assert (len(table), len(table.names), len(table.names) - len(numeric)) == SHAPES[name]
    assert set(map(str, entry["positive"])) < set(table.categories(entry["target"])[1])
    if "columns" in entry:
        with pytest.raises(InputError, match="--columns"):
            read_table(path)
