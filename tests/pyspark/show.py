"""Prints in every layout."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

rows = spark.createDataFrame(
    [(1, "a rather long piece of text"), (22, "two\nlines"), (None, "日本語")], ["n", "text"]
)
rows.show()
rows.show(1)
rows.show(2, truncate=False)
rows.show(truncate=3)
rows.show(2, vertical=True)
rows.limit(0).show()
rows.limit(0).show(vertical=True)
print(rows.head(), rows.head(1), rows.take(0), rows.tail(1))
