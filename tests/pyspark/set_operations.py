"""Compares two snapshots."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

old = spark.createDataFrame([(1, "a"), (1, "a"), (2, "b")], ["id", "name"])
new = spark.createDataFrame([(1, "a"), (3, "c")], ["id", "name"])
for result in [
    old.exceptAll(new),
    old.subtract(new),
    old.intersect(new),
    old.intersectAll(old),
    old.union(new),
]:
    print([tuple(row) for row in result.orderBy("id").collect()])
extra = spark.createDataFrame([(1.5, 9)], ["score", "id"])
new.unionByName(extra, allowMissingColumns=True).orderBy("id").show()
