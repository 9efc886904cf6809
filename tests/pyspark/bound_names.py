"""A DataFrame keeps the view or the table that its name meant when it was made."""

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

spark.range(5).createOrReplaceTempView("stage")
first = spark.table("stage")
first.where("stage.id > 1").createOrReplaceTempView("stage")
spark.table("stage").where("id < 4").createOrReplaceTempView("stage")
print(first.count(), spark.table("stage").count())
print(spark.catalog.dropTempView("stage"), spark.catalog.dropTempView("stage"), first.count())

for schema, size in [("bound_live", 3), ("bound_trial", 7)]:
    spark.sql(f"CREATE SCHEMA {schema}")
    spark.range(size).write.format("delta").saveAsTable(f"{schema}.items")

spark.sql("USE bound_trial")
frame, table = spark.table("items"), DeltaTable.forName(spark, "items")
spark.sql("USE bound_live")
spark.range(1).createOrReplaceTempView("items")
print(frame.count())
spark.catalog.dropTempView("items")
table.delete("id < 2")
print(spark.table("bound_live.items").count(), spark.table("bound_trial.items").count())
spark.sql("USE default")
