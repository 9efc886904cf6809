"""Random fields, as Python's csv module writes them, come back as they were."""

import csv
import random

import pytest

PIECES = ["a", "é", "12", "x" * 70, " ", ",", ";", '"', "\n", "\\"]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_plain_and_awkward_fields_in_any_mix(spark, tmp_path, quoting, line_end):
    rng = random.Random(quoting)

    def field():
        return "".join(rng.choices(PIECES[: rng.choice([4, 4, 10])], k=rng.randrange(4)))

    # Enough for several blocks, each of which must end with a record.
    rows = [(str(number), field(), field(), field()) for number in range(25_000)]
    path = tmp_path / "rows.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, quoting=quoting, lineterminator=line_end).writerows(rows)
    path.write_bytes(path.read_bytes().removesuffix(line_end.encode()))

    read = spark.read.csv(str(path), escape='"', multiLine=True).collect()
    assert [tuple(value or "" for value in row) for row in read] == rows
