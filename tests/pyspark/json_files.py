"""Reads JSON lines and documents, with inferred and given schemas."""

import tempfile
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
root = Path(tempfile.mkdtemp())


def save(name: str, text: str) -> str:
    (root / name).write_text(text, encoding="utf-8")
    return str(root / name)


events = save(
    "events.json",
    '{"id": 1, "user": {"name": "Zoë", "Tags": ["a"]}, "v": 1, "e": [], "o": {}, "n": ""}\n'
    "\n"
    '{"id": 2, "user": null, "v": 2.50, "mixed": [1, 2.0], "at": "2024-01-02T03:04:05Z", "n": 7}\n'
    '[{"id": 3, "mixed": {"k": 1}}, {"id": 4, "big": 123456789012345678901234}]\n',
)
inferred = spark.read.json(events)
inferred.printSchema()
inferred.show(truncate=False)
inferred.select("id", F.explode("user.Tags")).show()
spark.sql(f"SELECT id, user.name FROM json.`{events}` WHERE v > 0").show()
spark.read.schema("id int, v decimal(4,1), at timestamp, user string").json(events).show(4, False)
print(spark.read.json(events, primitivesAsString=True).dtypes)

rough = save("rough.json", '{"a": 1, "b": 2}\n{broken\n{"a": "x", "b": 3}\n{"c": 4}\n5\n')
spark.read.json(rough).show()
spark.read.json(rough, "a int, b int, _corrupt_record string").show()
spark.read.option("mode", "DROPMALFORMED").json(rough, "a int, b int").show()

document = save("document.json", '[\n  {"a": 1,\n   "b": "]}"},\n  {"a": 2}\n]\n')
spark.read.option("multiLine", True).json(document).show()
