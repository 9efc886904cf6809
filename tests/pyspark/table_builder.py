"""Creates a table with a generated column and a constraint."""

import datetime
import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql import types as T

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

table = (
    DeltaTable.createIfNotExists(spark)
    .location(path)
    .addColumn("id", "INT", nullable=False, comment="the key")
    .addColumn("seen", T.TimestampType())
    .addColumn("day", T.DateType(), generatedAlwaysAs="CAST(seen AS DATE)")
    .partitionedBy("day")
    .property("delta.appendOnly", "false")
    .comment("visits")
    .execute()
)
spark.sql(f"ALTER TABLE delta.`{path}` ADD CONSTRAINT positive CHECK (id > 0)")
for key in [1, -1, None]:
    visit = spark.createDataFrame(
        [(key, datetime.datetime(2024, 5, 6, 7, 8, 9))], "id int, seen timestamp"
    )
    try:
        visit.write.format("delta").mode("append").save(path)
    except Exception:
        print("refused", key)
table.toDF().show()
table.toDF().printSchema()
print(table.detail().first().description)
