import csv
import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facenamer.errors import InputError
from facenamer.support.tables import read_table, write_table

CLEAN = "track,time_s,name\n1,0.5,Zoë\n2,12.25,Boris\n"
SAVED = {
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text from a spreadsheet": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "title and empty rows": ("My labels,,\n\n" + CLEAN.replace("Zoë\n", "Zoë\n,,\n\n  \n")).encode(),
    "typed with spaces and capitals": CLEAN.replace(",", ", ").replace("track", "Track").encode(),
    "each line in one cell": "".join(f'"{line}"\n' for line in CLEAN.splitlines()).encode(),
    "invisible padding": CLEAN.replace("Boris", "Boris\u200b").encode(),
    "other order, more columns": "name,note,time_s,track\nZoë,a,0.5,1.0\nBoris,,12.25,2".encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    (path := tmp_path / "table.csv").write_bytes(content)
    table = read_table(path, ["track", "name"])
    assert table.integers("track").tolist() == [1, 2]
    assert table.numbers("time_s").tolist() == [0.5, 12.25]
    assert table.texts("name") == ["Zoë", "Boris"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a header with the columns a,b"),
        ("a,b\n1,2\nx,3\n", "row 3: a is 'x', not a number"),
        ("a,b\n1,2\n,3\n", "row 3: a is '', not a number"),
        ("a,b\ninf,2\n", "not a number"),
        ("a\tb\n1,234\t2\n", "decimals or thousands"),
        ("a;b\n1,234;2\n0.5;2\n", "decimals or thousands"),
        ("a,b\n1,2\n1,2,3\n", "row 3"),
        ("a,b,a\n1,2,3\n", "column a stands twice"),
    ],
)
def test_a_bad_table_names_the_file_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.csv").write_text(content)
    with pytest.raises(InputError, match=f"bad.csv: .*{cause}"):
        read_table(path, ["a", "b"]).numbers("a")


def test_a_semicolon_file_has_decimal_commas_even_before_three_digits(tmp_path):
    (path := tmp_path / "t.csv").write_text("time_s;name\n5,254;Alba\n12,500;Boris\n7;Alba\n")
    assert read_table(path, ["time_s"]).numbers("time_s").tolist() == [5.254, 12.5, 7]


def test_a_cut_off_archive_is_refused(tmp_path):
    (path := tmp_path / "cut.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-12])
    with pytest.raises(InputError, match=r"cut\.csv\.gz"):
        read_table(path, ["track"])


def test_blank_optional_numbers_are_nan(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n1,\n2,-1e-3\n3,NA\n")
    table = read_table(path, ["a"])
    np.testing.assert_array_equal(table.numbers("b", optional=True), [np.nan, -0.001, np.nan])
    assert np.isnan(table.numbers("absent", optional=True)).all()


@given(st.lists(st.text("=+-@\"',;x1 <\n", min_size=1).map(str.strip), min_size=1, max_size=5))
def test_written_text_is_never_a_formula_and_comes_back_whole(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, {"row": range(len(texts)), "name": texts})
    with path.open(newline="") as file:
        assert not any(row["name"].startswith(tuple("=+-@")) for row in csv.DictReader(file))
    assert read_table(path, ["name"]).texts("name") == texts
