from pathlib import Path

from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession

from bench.engines.spark_sql import SparkSqlDriver


class Driver(SparkSqlDriver):
    def __init__(self, table: Path) -> None:
        self._server = SparkConnectServer("127.0.0.1", 0)
        self._server.start()
        host, port = self._server.listening_address
        session = SparkSession.builder.remote(f"sc://{host}:{port}").getOrCreate()
        session.conf.set("spark.sql.session.timeZone", "UTC")
        super().__init__(session, table)

    def table(self) -> str:
        self._run(f"CREATE TABLE IF NOT EXISTS target USING delta LOCATION '{self.path}'")
        return "target"

    def parquet(self, source: Path) -> str:
        self.session.read.parquet(str(source)).createOrReplaceTempView("source")
        return "source"
