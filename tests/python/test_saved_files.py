"""CSV and JSON as people save them load as a clean file does, or fail with the cause."""

import csv
import gzip
import io
import json
import random
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from bayou.errors import PySparkException
from bayou.sql import SparkSession

COLUMNS = "id INT NOT NULL, zip STRING, amount DECIMAL(8,2), day DATE, note STRING"
CLEAN = 'id,zip,amount,day,note\n1,00501,1234.50,2024-01-31,"é, ""x""\ny"\n2,,0.25,2024-02-03,z\n'
ROWS = [
    (1, "00501", Decimal("1234.50"), date(2024, 1, 31), 'é, "x"\ny'),
    (2, None, Decimal("0.25"), date(2024, 2, 3), "z"),
]
OBJECTS = [
    {name: value if name == "id" or value is None else str(value) for name, value in record}
    for record in (zip(["id", "zip", "amount", "day", "note"], row, strict=True) for row in ROWS)
]


def load(
    spark: SparkSession, path: Path, data: str | bytes, options: str = "", columns: str = COLUMNS
) -> list[tuple[Any, ...]]:
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    spark.sql(f"CREATE OR REPLACE TABLE t ({columns})")
    kind = "JSON" if ".json" in path.name else "CSV"
    options = f"FORMAT_OPTIONS ({options})" if options else ""
    spark.sql(f"COPY INTO t FROM '{path}' FILEFORMAT = {kind} {options}")
    return [tuple(row) for row in spark.sql("SELECT * FROM t ORDER BY 1").collect()]


def resave(order: slice = slice(None), extra: int = 0, **dialect: Any) -> str:
    text = io.StringIO()
    records = csv.reader(io.StringIO(CLEAN))
    csv.writer(text, **dialect).writerows(record[order] + [""] * extra for record in records)
    return text.getvalue()


def respell(text: str, *pairs: str) -> str:
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = text.replace(old, new)
    return text


SEMICOLONS = resave(delimiter=";")
SAME_CSV: dict[str, str | bytes] = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "BOM": "\ufeff" + CLEAN,
    "CRLF": resave(),
    "CR": respell(resave(), "\r\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": resave(delimiter="\t"),
    "bars": resave(delimiter="|"),
    "spaces after commas": respell(resave(delimiter="~"), "~", ", "),
    "all quoted": resave(quoting=csv.QUOTE_ALL),
    "backslashes": respell(CLEAN, '""x""', '\\"x\\"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "two gzip members": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "header in capitals": respell(CLEAN, "id,zip", " ID , Zip"),
    "another order": resave(order=slice(None, None, -1)),
    "empty rows": "\n,,,,\n" + respell(CLEAN, "\n2", "\n\n  \n,,,,\n2") + "\n\n",
    "empty columns": resave(extra=2),
    "title": "Orders, by day\nExported 2024-03-01\n\n" + CLEAN,
    "padded title": "sep=;\nOrders;;;;\n;;;;\n" + SEMICOLONS,
    "header twice": respell(CLEAN, "\n2", "\nid,zip,amount,day,note\n2"),
    "decimal commas": respell(SEMICOLONS, "1234.50", "1.234,5", "0.25", "0,25"),
    "thousands": respell(CLEAN, "1234.50", '"1,234.50"', "\n2,", "\n 2.0 ,"),
    "day first": respell(CLEAN, "2024-01-31", "31/01/2024", "2024-02-03", "03/02/2024"),
    "month first": respell(CLEAN, "2024-01-31", "1/31/2024", "2024-02-03", "2/3/2024"),
    "points": respell(CLEAN, "2024-01-31", "2024/1/31", "2024-02-03", "03.02.2024"),
    "month names": respell(CLEAN, "2024-01-31", "31-JAN-2024", "2024-02-03", '"Feb 3, 2024"'),
    "compact": respell(CLEAN, "2024-01-31", "20240131", "2024-02-03", "2024-02-03 00:00"),
}


@pytest.mark.parametrize("name", SAME_CSV)
def test_csv_loads_as_the_clean_file(spark: SparkSession, tmp_path: Path, name: str) -> None:
    assert load(spark, tmp_path / "a.csv", SAME_CSV[name]) == ROWS


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CLEAN.encode("cp1252"), "encoding = 'windows-1252'"),
        (CLEAN.encode("utf-16"), "encoding = 'UTF-16'"),
        (respell(resave(delimiter="~"), "~", "~|"), "sep = '~|'"),
        ("a,b,c,d,e,f\n" + CLEAN, "skipRows = 1"),
        (respell(CLEAN, "\n2,,", '\n# a "note\n2,NA,'), "comment = '#', nullValue = 'NA'"),
        (respell(CLEAN, "2024-01-31", "31/1/24", "2024-02-03", "3/2/24"), "dateFormat = 'd/M/yy'"),
    ],
)
def test_options_say_the_rest(
    spark: SparkSession, tmp_path: Path, data: str | bytes, options: str
) -> None:
    assert load(spark, tmp_path / "a.csv", data, options) == ROWS


BAD_CSV: list[tuple[str | bytes, str]] = [
    (
        respell(CLEAN, "2024-02-03", "03/02/2024"),
        r"line 4, column 4 \(day\).*ambiguous.*dateFormat",
    ),
    (respell(CLEAN, "2024-01-31", "31/01/2024", "2024-02-03", "02/13/2024"), "line 4, column 4"),
    (respell(CLEAN, "2024-02-03", "45325"), "line 4, column 4"),
    (respell(CLEAN, "2024-02-03", "2024-02"), "line 4, column 4"),
    (respell(CLEAN, "2024-02-03", "2024-02-30"), "line 4, column 4"),
    (respell(CLEAN, "2024-02-03", "2024-02-03 10:00"), "line 4, column 4"),
    (respell(CLEAN, "1234.50", '"1,234"', "0.25", "1"), "line 2, column 3.*decimalSeparator"),
    (respell(CLEAN, "0.25", '"0,25"'), "line 4, column 3"),
    (respell(CLEAN, "0.25", "1000000"), r"line 4, column 3.*DECIMAL\(8,2\)"),
    (respell(CLEAN, "0.25", "n/a"), "line 4, column 3.*nullValue"),
    (respell(CLEAN, "\n2,", "\n2.5,"), "line 4, column 1"),
    (respell(CLEAN, "\n2,", "\n,"), "line 4, column 1.*NOT NULL"),
    (respell(resave(), ",z\r", "\r"), "line 4, column 5.*4 fields instead of 5"),
    (respell(CLEAN, ",z\n", ",z,\n"), "line 4, column 6.*6 fields instead of 5"),
    (respell(resave(extra=1), ",z,", ",z,more"), "line 4, column 6.*no name for 'more'"),
    (respell(CLEAN, ",z\n", ',"z\n'), "line 4, column 5.*quote"),
    (respell(CLEAN, "note", "zip"), "zip twice"),
    (CLEAN.encode("cp1252"), "line 2, column 5.*encoding"),
    (CLEAN.encode("utf-16"), "encoding to 'UTF-16'"),
    (gzip.compress(CLEAN.encode())[:-4], "cut short"),
    (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "damaged"),
]


@pytest.mark.parametrize(("data", "message"), BAD_CSV, ids=map(str, range(len(BAD_CSV))))
def test_bad_csv_names_its_place_and_cause(
    spark: SparkSession, tmp_path: Path, data: str | bytes, message: str
) -> None:
    with pytest.raises(PySparkException, match=f"a.csv.*{message}"):
        load(spark, tmp_path / "a.csv", data)
    assert spark.table("t").count() == 0


def test_times_as_people_write_them(spark: SparkSession, tmp_path: Path) -> None:
    texts = ["2024-07-04T17:30:00", "2024/07/04 17:30", "4 Jul 2024 5:30 PM", "04.07.2024 17:30:00"]
    loaded = load(spark, tmp_path / "a.csv", "at\n" + "\n".join(texts), "", "at TIMESTAMP_NTZ")
    assert loaded == [(datetime(2024, 7, 4, 17, 30),)] * len(texts)


LINES = "".join(json.dumps(record) + "\n" for record in OBJECTS)
SAME_JSON: dict[str, str | bytes] = {
    "lines": LINES,
    "numbers": respell(LINES, '"0.25"', "0.25", '"id": 2', '"id": "2"'),
    "BOM, CRLF and empty lines": "\ufeff\r\n" + respell(LINES, "}\n", "}\r\n\r\n"),
    "gzip": gzip.compress(LINES.encode()),
    "keys in capitals": respell(LINES, '"zip"', '"ZIP"'),
    "array": json.dumps(OBJECTS),
    "indented array": json.dumps(OBJECTS, indent=2),
    "indented objects": "".join(json.dumps(record, indent=2) for record in OBJECTS),
}


@pytest.mark.parametrize("name", SAME_JSON)
def test_json_loads_as_the_clean_file(spark: SparkSession, tmp_path: Path, name: str) -> None:
    assert load(spark, tmp_path / "a.json", SAME_JSON[name]) == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{"s": {"n": 1}}\n{"s": {"n": 1.5}}', "line 2, column s.n: '1.5'"),
        ('{"s": {"other": 1}}', "line 1, column s.other.*mergeSchema"),
        ('{"at": "01/02/2024 10:00"}', "line 1, column at.*ambiguous"),
        ('{"at": 1700000000000}', "line 1, column at"),
        ('{}\n{"s": \n{}', "line 2: .* is not a JSON object"),
        ("[\n{},\n5,\n{}]", "line 3: .* is not a JSON object"),
        ("[\n{},\n{}", "cut short"),
    ],
)
def test_bad_json_names_its_place_and_cause(
    spark: SparkSession, tmp_path: Path, data: str, message: str
) -> None:
    with pytest.raises(PySparkException, match=f"a.json.*{message}"):
        load(spark, tmp_path / "a.json", data, "", "s STRUCT<n: INT>, at TIMESTAMP")


def awkward_rows(seed: int) -> list[tuple[int, str, str]]:
    """Several megabytes, in which quotes, separators and line ends fall anywhere in a block."""
    chance = random.Random(seed)
    pieces = ['"', '""', ",", "\n", "\r\n", " ", "é", "word", '",', '"\n', "\\", "{", "]", "x" * 50]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 30))) for _ in range(500)]
    rows = [(n, chance.choice(texts), chance.choice(texts)) for n in range(25_000)]
    rows[5000] = (5000, "line\n" * 500_000, "longer than a block")
    return rows


@pytest.mark.concurrent
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "lines.json", "array.json"])
def test_records_are_whole_across_blocks(spark: SparkSession, tmp_path: Path, name: str) -> None:
    rows = awkward_rows(len(name))
    objects = [{"id": n, "a": a, "b": b} for n, a, b in rows]
    text = io.StringIO()
    if ".csv" in name:
        csv.writer(text).writerows([("id", "a", "b"), *rows])
    elif name == "array.json":
        json.dump(objects, text, indent=1)
    else:
        text.writelines(json.dumps(record) + "\r\n" for record in objects)

    def stored(content: str) -> bytes:
        return gzip.compress(content.encode(), 1) if name.endswith(".gz") else content.encode()

    columns = "id INT, a STRING, b STRING"
    assert load(spark, tmp_path / name, stored(text.getvalue()), "", columns) == rows
    in_order = spark.sql(f"SELECT id FROM read_files('{tmp_path / name}')").toArrow()
    assert in_order["id"].to_pylist() == list(range(len(rows)))

    before, after = text.getvalue().split("24999")
    line = before.count("\n") + (0 if name == "array.json" else 1)
    with pytest.raises(PySparkException, match=f"line {line}, column"):
        load(spark, tmp_path / name, stored(f"{before}0.5{after}"), "", columns)


def test_plain_values_are_read_as_a_cast_reads_them(spark: SparkSession, tmp_path: Path) -> None:
    """The reader has its own quick way through the usual spellings."""
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    chance = random.Random(1)

    def digits(most: int) -> str:
        return "".join(chance.choices("0019", k=chance.randint(1, most)))

    def whole() -> str:
        return chance.choice(["", "-"]) + digits(chance.choice([3, 10, 20]))

    def number() -> str:
        return whole() + chance.choice(["", ".", "." + digits(4)])

    def day() -> str:
        year = chance.choice(["0001", "1900", "2000", "2024", "9999"])
        return (
            f"{year}-{chance.choice([0, 2, 3, 11, 13]):02}-{chance.choice([0, 3, 10, 29, 31]):02}"
        )

    def time() -> str:
        clock = f"{chance.choice([1, 2, 23, 24]):02}:30:{chance.choice([0, 59, 60]):02}"
        return day() + chance.choice(" T") + clock + chance.choice(["", ".", "." + digits(8)])

    makers = {"TINYINT": whole, "INT": whole, "BIGINT": whole, "DATE": day, "TIMESTAMP_NTZ": time}
    makers |= dict.fromkeys(["DECIMAL(5,2)", "DECIMAL(18,3)", "DECIMAL(38,25)", "FLOAT"], number)
    makers |= {
        "DOUBLE": number,
        "TIMESTAMP": lambda: time() + chance.choice(["", "Z", "-03:30", "+19:00"]),
    }
    for kind, make in makers.items():
        (tmp_path / "a.csv").write_text("".join(f"{make()}\n" for _ in range(2000)))
        texts = spark.read.csv(tmp_path / "a.csv").selectExpr(f"try_cast(_c0 AS {kind}) AS v")
        values = spark.read.csv(tmp_path / "a.csv", f"v {kind}")
        assert values.toArrow().equals(texts.toArrow()), kind


def test_read_files_finds_the_layout_and_the_types(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("Orders\n\n" + SEMICOLONS)
    frame = spark.sql(f"SELECT * FROM read_files('{tmp_path}/*.csv')")
    types = "struct<id:int,zip:string,amount:double,day:date,note:string>"
    assert (frame.schema.simpleString(), frame.collect()) == (types, ROWS)

    chosen = "format => 'csv', schema => 'DAY DATE, id BIGINT'"
    frame = spark.sql(f"SELECT * FROM read_files('{tmp_path}/a.csv', {chosen})")
    assert frame.collect() == [(row[3], row[0]) for row in ROWS]

    (tmp_path / "a.csv").write_text("n;price\n1;1,5\n2;2,5\n")
    assert spark.sql(f"SELECT * FROM read_files('{tmp_path}/a.csv')").columns == ["n", "price"]

    (tmp_path / "a.csv").write_text("1,5;2,5;3\n")
    with pytest.raises(PySparkException, match="separator may be ',' or ';'"):
        spark.sql(f"SELECT * FROM read_files('{tmp_path}/a.csv', header => false)")
