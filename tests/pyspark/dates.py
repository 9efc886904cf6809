"""Parses, shifts and formats dates and times."""

import datetime

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

events = spark.createDataFrame(
    [("2024-01-31 23:30:00", "31/01/2024"), ("2024-02-29 00:00:00.25", "01/03/2024")], ["at", "due"]
)
parsed = events.select(
    F.to_timestamp("at").alias("at"), F.to_date("due", "dd/MM/yyyy").alias("due")
)
parsed.select(
    "at",
    F.year("at"),
    F.date_add("due", 1).alias("next"),
    F.add_months("due", 1).alias("later"),
    F.datediff("due", "at").alias("days"),
    F.date_format("at", "yyyy-MM").alias("month"),
    F.date_trunc("day", "at").alias("midnight"),
    (F.col("at") + F.expr("INTERVAL 1 HOUR")).alias("shifted"),
).show(truncate=False)
print(parsed.where(parsed.due.between(datetime.date(2024, 3, 1), "2024-03-31")).collect())
print(parsed.where(parsed.at < datetime.datetime(2024, 2, 1)).count())
