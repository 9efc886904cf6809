"""Applies a batch of changes to a Delta table: python examples/upsert.py"""

import pyarrow

import bayou
from bayou.sql import Window
from bayou.sql.functions import col, row_number
from bayou.tables import DeltaTable

spark = bayou.connect("warehouse")
spark.sql("""
    CREATE OR REPLACE TABLE customers AS
    SELECT * FROM VALUES (1, 'Asha', 'free'), (2, 'Ben', 'pro'), (3, 'Chitra', 'free')
    AS t(id, name, tier)""")

# Any Arrow data comes in without a copy.
changes = spark.createDataFrame(
    pyarrow.table(
        {
            "seq": [1, 2, 3, 4],
            "op": ["U", "D", "I", "U"],
            "id": [2, 3, 4, 4],
            "name": ["Ben", None, "Dev", "Dev"],
            "tier": ["enterprise", None, "free", "pro"],
        }
    )
)
newest_first = Window.partitionBy("id").orderBy(col("seq").desc())
latest = changes.withColumn("rank", row_number().over(newest_first)).where("rank = 1")

customers = DeltaTable.forName(spark, "customers")
(
    customers.merge(latest.alias("change"), "customers.id = change.id")
    .whenMatchedDelete("op = 'D'")
    .whenMatchedUpdateAll()
    .whenNotMatchedInsertAll("op != 'D'")
    .execute()
    .show()
)
customers.toDF().orderBy("id").show()
