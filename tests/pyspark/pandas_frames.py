"""Moves data to and from pandas."""

import tempfile

import pandas as pd
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

prices = pd.DataFrame(
    {
        "id": [1, 2],
        "price": [1.5, None],
        "name": ["a", None],
        "at": pd.to_datetime(["2024-01-01 10:00", "2024-06-01 12:30"]),
    }
)
frame = spark.createDataFrame(prices)
print(frame.dtypes)
frame.write.format("delta").save(path)
back = spark.read.format("delta").load(path).orderBy("id").toPandas()
print(back["id"].tolist(), back["price"].isna().tolist(), [str(at) for at in back["at"]])
print(spark.createDataFrame(prices[["id"]], "key int").toArrow().to_pylist())
