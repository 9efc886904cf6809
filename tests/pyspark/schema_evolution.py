"""Adds columns by mergeSchema, by a merge and by overwriteSchema."""

import tempfile

from delta.tables import DeltaTable
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.createDataFrame([(1, "a")], ["id", "name"]).write.format("delta").save(path)
wider = spark.createDataFrame([("b", 2, 30)], ["name", "id", "age"])
try:
    wider.write.format("delta").mode("append").save(path)
except AnalysisException:
    print("refused")
wider.write.format("delta").mode("append").option("mergeSchema", True).save(path)

cities = spark.createDataFrame([(1, "a", 41, "Pune")], ["id", "name", "age", "city"])
DeltaTable.forPath(spark, path).alias("t").merge(
    cities.alias("s"), "t.id = s.id"
).withSchemaEvolution().whenMatchedUpdateAll().execute()
spark.read.format("delta").load(path).orderBy("id").show()

recast = spark.read.format("delta").load(path).select(F.col("id").cast("string"))
recast.write.format("delta").mode("overwrite").option("overwriteSchema", "true").save(path)
spark.read.format("delta").load(path).printSchema()
