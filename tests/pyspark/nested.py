"""Builds, reads and flattens structs, arrays and maps."""

import tempfile

from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

orders = spark.createDataFrame(
    [
        Row(id=1, buyer=Row(name="Asha", city=None), tags=["new", None], counts={"pen": 2}),
        Row(id=2, buyer=Row(name="Ben", city="Oslo"), tags=[], counts={}),
    ]
)
orders.printSchema()
orders.show()
orders.write.format("delta").save(path)
stored = spark.read.format("delta").load(path).orderBy("id")
print(stored.first().asDict(recursive=True))
stored.select("buyer.name", stored.buyer.city, stored.counts["pen"], F.size("tags")).show()
stored.select("id", F.explode_outer("tags").alias("tag")).orderBy("id", "tag").show()
stored.select("id", F.explode("counts")).show()
stored.select(
    F.transform("tags", lambda tag: F.upper(tag)).alias("loud"),
    F.struct("id", F.lit(1).alias("one")).alias("pair"),
    stored.buyer.withField("city", F.lit("Rome")).dropFields("name").alias("moved"),
).show()
