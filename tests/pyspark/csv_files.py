"""Reads CSV files with and without a schema, and loads them into a table."""

import gzip
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
root = Path(tempfile.mkdtemp())


def save(name: str, text: str) -> str:
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return str(path)


orders = save(
    "orders.csv",
    "id,Zip,amount,big,day,at,paid,note,note,\n"
    '1,00501,1.5,3000000000,2024-01-02,2024-01-02T03:04:05+02:00,TRUE,"a, \\"b\\"","",x\n'
    "\n"
    "2,10001,2,12345678901234567890123,2024-01-03,2024-01-02,false, c ,NA,\n",
)
spark.read.csv(orders).show()
typed = spark.read.csv(orders, header=True, inferSchema=True)
typed.printSchema()
typed.show()
spark.read.options(header=True, nullValue="NA").csv(orders).select("note7", "note8").show()
spark.sql(f"SELECT _c0, _c2 FROM csv.`{orders}`").show()

rough = save("rough.csv", '1,a\nx,b\n3\n4,d,e\n 5,"f"g\n6,"h""i"\n7,"j\n')
spark.read.schema("n int, s string, _corrupt_record string").csv(rough).show()
spark.read.csv(rough, "n int, s string", mode="DROPMALFORMED").show()

notes = save("notes.csv", 'day;text\r\n02/01/2024;"one\r\n""two"""\r\n')
options = {"header": True, "sep": ";", "escape": '"', "multiLine": True, "dateFormat": "dd/MM/yyyy"}
print(
    spark.read.format("csv").schema("day date, text string").options(**options).load(notes).head()
)

save("sales/year=2023/a.csv", "id,qty\n1,10\n")
save("sales/year=2024/b c.csv.gz", "id,qty\n2,20\n3,\n")
save("sales/year=2024/_SUCCESS", "not data")
sales = spark.read.csv(str(root / "sales"), header=True, inferSchema=True)
print(sales.dtypes)
sales.select("*", F.col("_metadata.file_name")).orderBy("id").show()
print(spark.read.csv(f"{root}/sales/year={{2024,2025}}", header=True).orderBy("id").collect())
print(spark.read.csv([f"{root}/sales/*3/a.csv", rough], "a string, b string").count())

sales.write.format("delta").partitionBy("year").save(str(root / "table"))
spark.read.format("delta").load(str(root / "table")).where("year = 2024").orderBy("id").show()
