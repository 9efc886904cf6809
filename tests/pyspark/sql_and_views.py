"""Mixes SQL, DataFrames and temporary views."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

spark.range(5).createOrReplaceTempView("numbers")
before = spark.sql("SELECT sum(id) AS total FROM numbers")
spark.range(100).createOrReplaceTempView("numbers")
print(before.first().total, spark.table("numbers").count())

small = spark.range(3)
print(spark.sql("SELECT max({small.id}) + {step} AS n FROM {small}", small=small, step=10).first())
print(
    spark.catalog.dropTempView("numbers"),
    spark.catalog.dropTempView("numbers"),
    before.first().total,
)
