"""Field values as people type and save them."""

import re

import numpy as np
import pytest

import ipupyc
from ipupyc.host import data

TABLE = [[1.5, -2.0], [3.0, 4000.0]]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, dtype="float32", column="", name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return data.read_numbers(name + column, np.dtype(dtype), "x").tolist()

    return read


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2\n3,4000",
        "\ufeffa,b\r\n1.5,-2\r\n3,4e3\r\n\r\n",
        "1.5,-2\r3,4000\r",
        "a;b\n1,5;-2\n3;4000\n",
        "sep=;\n1,5;\N{MINUS SIGN}2\n3;4000\n",
        "a\tb\n1.5\t-2\n3\t4000\n".encode("utf-16"),
        "größe,b\n1.5,-2\n3,4000\n".encode("cp1252"),
        'Measurements,\n,\n"a, first","b"\n"1.5", -2\n,\n+3,4000.0\n',
        "# made by hand\n  1.5   -2\n\t3 4000\n",
        "1.5,-2,\n3,4000,\n",
        ",a,b\n0,1.5,-2\n1,3,4000\n",
    ],
)
def test_one_table_in_many_forms(read, content):
    assert read(content) == TABLE


@pytest.mark.parametrize("content", ["1,2,3", "1\n2\n3\n", "my values\n1\n2\n3", "1 2\n3"])
def test_a_row_a_column_or_flowing_text_is_a_vector(read, content):
    assert read(content, "int8") == [1, 2, 3]


def test_columns_are_chosen_by_name_by_number_or_by_the_fields_name(read):
    content = "2024 survey\nname,Count,x\nann,3,30\nbob,4,40\n"
    assert read(content, column=":count") == [3, 4]
    assert read(content.partition("\n")[2], column=":2") == [3, 4]
    assert read(content.partition("\n")[2]) == [30, 40]


@pytest.mark.parametrize(
    ("content", "dtype", "column", "message"),
    [
        ("1,2\n3,\n", "int32", "", "data.csv:2:2: error: a value is missing"),
        ("1,2\n3,4,5\n", "int32", "", "data.csv:2:1: error: this row has 3 cells"),
        ("1O\n2\n", "int32", "", "data.csv:1:1: error: '1O' is not a number"),
        ("N/A\n2\n", "int32", "", "data.csv:1:1: error: 'N/A' is not a number"),
        ("count\nabout 3\n2\n", "int32", "", "data.csv:2:1: error:"),
        ("a,n\nann,\nbob,2\n", "int32", ":n", "data.csv:2:4: error: a value is missing"),
        ("1\n2.5\n", "int32", "", "data.csv:2:1: error: '2.5' is not a whole number"),
        ("1\n256\n", "uint8", "", "'256' does not fit in uint8 (0 to 255)"),
        ("1\n1e39\n", "float32", "", "'1e39' does not fit in float32"),
        ("1\n1e999999999\n", "int64", "", "does not fit in int64"),
        ('"1,200"\n5\n', "float32", "", "'1,200' is unclear"),
        ("1.200;2\n3;4\n", "float32", "", "'1.200' is unclear"),
        ("1,5;2.5\n", "float32", "", "other numbers here have a decimal comma"),
        (
            "a,n\nann,1\nTotal,1\n",
            "int32",
            ":n",
            "data.csv:3:1: error: this row looks like a total",
        ),
        ("a,n\nann,1\n", "int32", "", "choose one column, as in data.csv:NAME"),
        ("a,count\n1,2\n", "int32", ":cuont", "no column 'cuont'; did you mean 'count'?"),
        ("a,b\n", "int32", "", "there are no numbers in it"),
        (b"PK\3\4\0\0", "int32", "", "this is not text"),
    ],
)
def test_faulty_tables_are_refused_at_their_place(read, content, dtype, column, message):
    with pytest.raises(ipupyc.Error, match=re.escape(message)):
        read(content, dtype, column)


@pytest.mark.parametrize(
    ("value", "dtype", "expected"),
    [
        ("1,2, 3", "int32", [1, 2, 3]),
        ("[0x10 -0b11 1e2 7.0]", "int32", [16, -3, 100, 7]),
        ("-2:2", "float32", [-2, -1, 0, 1]),
        ("true,0", "bool", [True, False]),
        ("18446744073709551615", "uint64", [2**64 - 1]),
        ("-inf,3.4028235e38", "float32", [-np.inf, float(np.finfo("float32").max)]),
        ("", "int8", []),
    ],
)
def test_lists(value, dtype, expected):
    assert data.read_numbers(value, np.dtype(dtype), "x").tolist() == expected


def test_npy_files_convert_exactly_or_are_refused(read, tmp_path):
    np.save(tmp_path / "whole.npy", np.array([[1, 2], [3, 300]], ">i8", order="F"))
    content = (tmp_path / "whole.npy").read_bytes()
    assert read(content, "int16", name="a.npy") == [[1, 2], [3, 300]]
    for given, message in [
        (content, "cannot represent 300"),
        (content[:-1], "damaged"),
        (content[:20], "damaged"),
        (b"1,2,3", "not a NumPy .npy file"),
    ]:
        with pytest.raises(ipupyc.Error, match=message):
            read(given, "int8", name="a.npy")


@pytest.mark.parametrize("suffix", data.SAVED_SUFFIXES)
def test_what_is_saved_reads_back_bit_for_bit(tmp_path, suffix):
    values = np.random.default_rng(0).standard_normal((3, 4)).astype("float32") * 1e20
    path = str(tmp_path / f"résultat final{suffix}")
    data.save(values, path)
    assert data.read_numbers(path, values.dtype, "x").tobytes() == values.tobytes()


def test_text_comes_from_a_file_or_is_the_value_itself(tmp_path):
    (tmp_path / "words.txt").write_bytes("é\r\nb".encode("utf-8-sig"))
    characters = np.dtype("int8")
    assert data.read_characters(str(tmp_path / "words.txt"), characters, "x") == "é\nb".encode()
    (tmp_path / "notes.md").write_text("read")
    assert data.read_characters(str(tmp_path / "notes.md"), characters, "x") == b"read"
    assert data.read_characters("note: a/b", characters, "x") == b"note: a/b"
    with pytest.raises(ipupyc.Error, match="absent.txt: No such file"):
        data.read_characters("absent.txt", characters, "x")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt"])
@pytest.mark.parametrize("rows", [[[True, False], [False, True]], [[np.inf, -np.inf]] * 2])
def test_a_saved_table_with_no_digits_reads_back(tmp_path, rows, suffix):
    values, path = np.array(rows), str(tmp_path / f"saved{suffix}")
    data.save(values, path)
    assert data.read_numbers(path, values.dtype, "x").tolist() == rows
