"""Uses tables and schemas by name."""

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

spark.sql("CREATE SCHEMA IF NOT EXISTS shop")
items = spark.createDataFrame([(1, "pen"), (2, "ink")], ["id", "name"])
items.write.format("delta").saveAsTable("shop.items")
items.select("name", (items.id + 10).alias("id")).write.format("delta").mode("append").saveAsTable(
    "shop.items"
)
items.selectExpr("id + 20 AS x", "name AS y").write.insertInto("shop.items")
spark.table("shop.items").where("items.id > 1").orderBy("id").show()

print(
    spark.catalog.tableExists("shop.items"),
    spark.catalog.tableExists("shop.nothing"),
    spark.catalog.databaseExists("shop"),
)
print([table.name for table in spark.catalog.listTables("shop") if not table.isTemporary])
print([(column.name, column.dataType) for column in spark.catalog.listColumns("shop.items")])
DeltaTable.forName(spark, "shop.items").delete("id > 10")
print(spark.read.table("shop.items").count())
