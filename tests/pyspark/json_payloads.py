"""Parses and writes JSON."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

spark = SparkSession.builder.getOrCreate()

schema = T.StructType(
    [
        T.StructField("op", T.StringType()),
        T.StructField(
            "after", T.StructType().add("id", T.LongType()).add("tags", T.ArrayType(T.StringType()))
        ),
    ]
)
feed = spark.createDataFrame(
    [('{"op": "c", "after": {"id": 1, "tags": ["x"]}}',), ('{"op": "d"}',)], ["value"]
)
parsed = feed.withColumn("event", F.from_json("value", schema))
parsed.select(
    "event.op",
    "event.after.*",
    F.get_json_object("value", "$.after.id").alias("text"),
    F.to_json("event").alias("again"),
).show(truncate=False)
print(schema.simpleString(), T.StructType.fromJson(schema.jsonValue()) == schema)
print(schema)
