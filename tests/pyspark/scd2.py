"""Keeps the history of customers' addresses."""

import datetime
import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

schema = "id int, address string, current boolean, valid_from date, valid_to date"
day = datetime.date
spark.createDataFrame(
    [(1, "Elm St", True, day(2023, 1, 1), None), (2, "Oak St", True, day(2023, 2, 1), None)], schema
).write.format("delta").save(path)
updates = spark.createDataFrame(
    [
        (1, "Pine St", day(2024, 3, 1)),
        (2, "Oak St", day(2024, 3, 1)),
        (3, "Ash St", day(2024, 3, 2)),
    ],
    "id int, address string, since date",
)

customers = DeltaTable.forPath(spark, path)
moved = (
    updates.alias("u")
    .join(customers.toDF().alias("c"), "id")
    .where("c.current AND u.address <> c.address")
)
staged = moved.selectExpr("NULL AS merge_key", "u.*").union(
    updates.selectExpr("id AS merge_key", "*")
)
(
    customers.alias("c")
    .merge(staged.alias("s"), "c.id = merge_key")
    .whenMatchedUpdate(
        "c.current AND c.address <> s.address", {"current": "false", "valid_to": "s.since"}
    )
    .whenNotMatchedInsert(
        values={"id": "s.id", "address": "s.address", "current": "true", "valid_from": "s.since"}
    )
    .execute()
)
customers.toDF().orderBy("id", "valid_from").show()
