"""Drops, fills and replaces NULLs and NaNs."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

rows = spark.createDataFrame(
    [(1, "a", 1.5, True), (2, None, float("nan"), None), (None, None, None, None)],
    "id int, name string, score double, ok boolean",
)
print(
    rows.na.drop().count(),
    rows.dropna("all").count(),
    rows.dropna(thresh=1).count(),
    rows.dropna(subset=["score"]).count(),
)
rows.fillna(0).fillna("?").fillna(False).show()
rows.na.fill({"id": -1, "name": "none"}).show()
rows.replace("a", "A").replace([1, 2], [10, 20], "id").show()
rows.select(
    F.coalesce("name", F.lit("-")), rows.score.isNull(), F.isnan("score"), rows.id.eqNullSafe(None)
).show()
