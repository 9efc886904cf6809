"""Cleans text."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

raw = spark.createDataFrame(
    [("  asha RAO ", "asha@example.com", "+91 98-76"), ("o'neil \\ ben", "BEN@EXAMPLE.ORG", None)],
    ["name", "email", "phone"],
)
raw.select(
    F.initcap(F.trim("name")).alias("name"),
    F.split(F.lower("email"), "@")[1].alias("domain"),
    F.regexp_replace("phone", r"\D", "").alias("digits"),
    F.regexp_extract("email", r"\.(\w+)$", 1).alias("top"),
    F.concat_ws("|", "email", "phone").alias("both"),
    F.lpad(F.length("email").cast("string"), 4, "0").alias("size"),
    F.substring(F.sha2("email", 256), 1, 8).alias("hash"),
).show(truncate=False)
print(
    raw.where(raw.name == "o'neil \\ ben").count(),
    raw.where(raw.email.like("%.com") | raw.name.rlike("^o")).count(),
    raw.where(~raw.name.contains("RAO")).count(),
)
raw.select(
    F.upper(raw.email.substr(1, 3)), F.when(raw.phone.isNull(), "none").otherwise("some")
).show()
