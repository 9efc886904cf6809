"""Round-trips every type through a table."""

import datetime
import decimal
import tempfile

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

schema = (
    "b byte, s short, i int, l long, f float, d double, n decimal(8,2), "
    "t string, y binary, o boolean, day date, at timestamp"
)
row = (
    1,
    2,
    3,
    2**40,
    0.5,
    1e10,
    decimal.Decimal("12.345"),
    "é",
    b"\x01\xff",
    True,
    datetime.date(2024, 1, 2),
    datetime.datetime(2024, 1, 2, 3, 4, 5, 6),
)
spark.createDataFrame([row], schema).write.format("delta").save(path)
stored = spark.read.format("delta").load(path)
stored.show(vertical=True, truncate=False)
print(stored)
print(stored.collect())
print(spark.createDataFrame([{"b": 1.5, "a": decimal.Decimal(1)}, {"c": [1], "a": None}]).dtypes)
print(spark.createDataFrame([(1, (2, "x"))]).schema.simpleString())
print(
    spark.range(1)
    .select(
        F.lit(1), F.lit(2**40), F.lit(0.1), F.lit("a"), F.lit(None), F.lit(decimal.Decimal("1.50"))
    )
    .dtypes
)
