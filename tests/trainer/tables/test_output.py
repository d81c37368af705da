import numpy as np
import pytest

from firmfit.trainer.tables import csv_text


def test_numbers_and_gaps():
    columns = {
        "label": ["-1", "+2.5", None],
        "p": np.array([0.25, np.nan, -1e-9]),
        "single": np.float32([0.1, 2, np.inf]),
        "n": np.array([-3, 0, 7]),
        "flag": np.array([True, False, True]),
    }
    assert (
        csv_text(columns)
        == "label,p,single,n,flag\n-1,0.25,0.1,-3,true\n+2.5,,2,0,false\n,-1e-09,inf,7,true\n"
    )


@pytest.mark.parametrize("wrap", [list, np.array])
@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("=1+1", "'=1+1"),
        ("-1+2", "'-1+2"),
        ("+A1", "'+A1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =A1", "' =A1"),
        ("a;=A1", '"a;\'=A1"'),
        ('5" tall, thin', '"5"" tall, thin"'),
        ("two\nlines", '"two\nlines"'),
        ("a-b", "a-b"),
        ("", '""'),
    ],
)
def test_text_stays_text_in_names_and_cells(wrap, text, field):
    assert csv_text({text: wrap([text])}) == f"{field}\n{field}\n"


def test_equal_values_of_different_types_keep_their_own_spelling():
    assert csv_text({"x": np.array([1, True, "1.0", 1, True], object)}) == "x\n1\ntrue\n1.0\n1\ntrue\n"
