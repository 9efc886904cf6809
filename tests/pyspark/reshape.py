"""Renames, reorders, sorts by columns left out, and unpivots."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

scores = spark.createDataFrame(
    [("Asha", 3, 9), ("Ben", 7, 1), ("Dev", 5, 5)], ["first name", "q.1", "q`2"]
)
tidy = (
    scores.toDF("name", "q1", "q2")
    .withColumnRenamed("NAME", "who")
    .withColumns({"q1": F.col("q1") * 2, "total": F.col("q1") + F.col("q2")})
)
tidy.show()
scores.select(scores["`q.1`"], F.col("first name"), "`q``2`").show()
tidy.select("who").where(F.col("q2") > 1).orderBy("q1", ascending=False).show()
tidy.orderBy(["total", "who"], ascending=[False, True]).offset(1).limit(1).show()
tidy.unpivot("who", ["q1", "q2"], "question", "score").orderBy("who", "question").show()
tidy.transform(lambda frame, least: frame[frame.total >= least], 10).selectExpr(
    "who", "total / 4 AS quarter", "-q1", "q2 % 2 = 1"
).show()
tidy.describe("who", "q1").show()
