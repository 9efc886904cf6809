"""Joins a frame with itself, and with what was made from it."""

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

staff = spark.createDataFrame(
    [(1, "Asha", None, 90), (2, "Ben", 1, 50), (3, "Dev", 1, 70)],
    "id int, name string, boss int, pay int",
)
pairs = staff.alias("e").join(staff.alias("b"), F.col("e.boss") == F.col("b.id"), "left")
pairs.withColumn("gap", F.expr("b.pay - e.pay")).filter("e.id > 0").select(
    "e.name", F.col("b.name").alias("boss"), "gap"
).orderBy("e.name").show()

worker, chief = staff.alias("worker"), staff.alias("chief")
worker.join(chief, F.expr("worker.boss = chief.id")).select("worker.*", "chief.pay").orderBy(
    "id"
).show()

best = staff.groupBy("boss").agg(F.max("pay").alias("best"))
staff.join(best, "boss").where(F.col("pay") == F.col("best")).show()
try:
    pairs.select("name")
except AnalysisException as error:
    print(error.getCondition())
