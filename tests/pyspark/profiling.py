"""Profiles a batch, and publishes it as a documented table."""

import tempfile

from pyspark import StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

spark = SparkSession.builder.getOrCreate()
orders = spark.sql("""
    VALUES (1, 'a', 10.5D, TIMESTAMP '2024-01-01 10:07:00'),
           (2, 'b', NULL, TIMESTAMP '2024-01-01 10:22:00'),
           (3, 'a', 7.25D, TIMESTAMP '2024-01-01 11:01:00')
""").toDF("id", "customer", "amount", "at")

print(orders.approxQuantile("amount", [0.0, 0.5, 1.0], 0.0))
print(orders.stat.approxQuantile(["id", "amount"], [0.5], 0.01))
print(round(orders.stat.corr("id", "amount"), 9), orders.cov("id", "amount"))
orders.crosstab("customer", "id").orderBy("customer_id").show()
print(sum(part.count() for part in orders.randomSplit([1.0, 2.0], 7)))
print(orders.sampleBy("customer", {"a": 1.0}, 7).count())
orders.select(orders.colRegex("`(ID|c.*)`")).show()
orders.groupingSets([("customer",), ()], "customer").agg(F.sum("id")).orderBy("customer").show()
orders.rollup("customer", "id").count().orderBy("customer", "id").show()
sliding = orders.groupBy(F.window("at", "1 hour", "30 minutes")).agg(F.sum("amount"))
sliding.orderBy("window.start").show(truncate=False)

orders.createOrReplaceTempView("profiled")
for statement in ["CACHE TABLE", "REFRESH TABLE", "UNCACHE TABLE", "UNCACHE TABLE IF EXISTS"]:
    print(spark.sql(f"{statement} profiled").collect())
spark.sql("CLEAR CACHE")
print(orders.persist(StorageLevel.MEMORY_AND_DISK).storageLevel.useDisk)

schema = StructType(
    [
        StructField("id", IntegerType(), True, {"comment": "it's the key"}),
        StructField("v", StringType()),
    ]
)
documented = (
    spark.createDataFrame([(1, "x")], schema)
    .withMetadata("v", {"comment": "a value"})
    .withColumnRenamed("id", "Key")
    .select("*", F.lit(1).alias("n", metadata={"comment": "one"}), F.upper("v").alias("plain"))
)
path = tempfile.mkdtemp() + "/data"
documented.write.format("delta").save(path)
for frame in (documented, spark.read.format("delta").load(path)):
    print([(field.name, field.metadata) for field in frame.schema])
print(len(spark.read.format("delta").load(path).inputFiles()))

documented.write.format("delta").partitionBy("n").saveAsTable("documented")
table = spark.catalog.getTable("documented")
print(table.name, table.namespace, table.database, table.tableType, table.isTemporary)
print([tuple(column) for column in spark.catalog.listColumns("documented")])
print(spark.catalog.getTable("profiled").tableType, spark.catalog.functionExists("upper"))
spark.sql("DROP TABLE documented")
spark.catalog.dropTempView("profiled")
