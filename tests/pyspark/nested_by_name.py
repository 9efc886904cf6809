"""Fields of structs are matched by name where columns are."""

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

old = spark.createDataFrame(
    [(1, (10, 20), [(1, 2)]), (2, None, None)],
    "id INT, size STRUCT<w: INT, h: INT>, parts ARRAY<STRUCT<a: INT, b: INT>>",
)
turned = spark.createDataFrame(
    [((40, 30), 3, [(4, 3), None]), ((None, 5), 4, [])],
    "size STRUCT<H: BIGINT, w: INT>, id INT, parts ARRAY<STRUCT<b: INT, a: INT>>",
)
deeper = spark.createDataFrame([(5, (7, 8))], "id INT, size STRUCT<d: INT, w: INT>")

for frame in [
    old.unionByName(turned),
    old.unionByName(deeper, allowMissingColumns=True),
    old.to(turned.schema),
    turned.na.drop(subset=["size.h"]),
]:
    print(frame.dtypes)
    frame.orderBy("id").show(truncate=False)

try:
    old.drop("parts").unionByName(deeper)
except AnalysisException:
    print("the fields differ")
