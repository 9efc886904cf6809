"""An append by name takes no column of another type."""

import tempfile

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.createDataFrame([(1, "a")], "id int, name string").write.format("delta").save(path)
for schema, row in [
    ("id long", (2,)),
    ("id string", ("3",)),
    ("id short", (4,)),
    ("name string", ("e",)),
]:
    try:
        spark.createDataFrame([row], schema).write.format("delta").mode("append").save(path)
        print(schema, "is accepted")
    except AnalysisException as error:
        print(schema, error.getCondition())
spark.read.format("delta").load(path).orderBy("id").show()
