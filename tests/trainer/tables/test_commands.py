"""What the reader decides, as it reaches a model and the command line. The tables are synthetic."""

import re

import pandas as pd

from support import firmfit


def test_a_model_tells_genotypes_apart(tmp_path):
    table, model, new = tmp_path / "genes.csv", tmp_path / "genes.json", tmp_path / "new.csv"
    table.write_text("gene,ill\n" + "BB,0\nBb,0\nBb,1\nbb,1\nOther,0\n" * 20)
    firmfit("train", table, "--target ill --method additive -o", model)
    new.write_text("gene,n\nBB,1\nBb,1\nbb,1\nOTHER,1\nbB,1\n")
    results = firmfit("predict", model, new).csv
    assert results.score[0] < results.score[1] < results.score[2]
    assert results.label.isna().tolist() == [False, False, False, False, True]
    new.write_text("gene,n\nbb,1\nother,1\nother,1\n")  # too few to be known for genotypes by themselves
    assert firmfit("predict", model, new).csv.score[0] == results.score[2]

    firmfit("generate", model, "-o", tmp_path)
    constants = re.findall(r'(\w+) \("([Bb]+)"\)', (tmp_path / "genes.h").read_text())
    assert [text for _, text in constants] == ["BB", "Bb", "bb"]
    assert len({name for name, _ in constants}) == 3


def test_warnings_are_printed_once_and_apart_from_the_results(tmp_path):
    table, model = tmp_path / "lab.txt", tmp_path / "lab.json"
    troponin = ["<0.01"] * 10 + [f"{n / 100}" for n in range(2, 52)]
    frame = pd.DataFrame({"troponin (µg/L)": troponin, "mi": [0] * 30 + [1] * 30})
    frame.to_csv(table, sep="^", index=False, encoding="cp1252")
    trained = firmfit(
        "train", table, "--separator ^ --header-row 1 --target mi --method rank --json -o", model
    )
    predicted = firmfit("predict", model, table, "--separator ^")
    assert trained.json
    assert len(predicted.csv) == 60
    for run in trained, predicted:
        encoding, limits = (line for line in run.stderr.splitlines() if line.startswith("Warning: lab.txt"))
        assert re.search('Windows-1252, which gives "µg".*--encoding', encoding)
        assert "are read as their limits: 10 of 60." in limits
