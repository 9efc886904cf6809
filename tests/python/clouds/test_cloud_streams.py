"""Streams whose source, sink and checkpoint folder are all in a bucket."""

import pytest
from cloud_servers import Server

import bayou

pytestmark = pytest.mark.unsanitized


def test_streams_restart_from_a_bucket(s3: Server, folder: str) -> None:
    root = f"{s3.url}/{folder}"
    seen = []

    def look(rows, batch_id):
        seen.append((batch_id, [row.id for row in rows.collect()]))

    for id in range(2):
        with bayou.connect(f"{root}/warehouse", storage_options=s3.options) as spark:
            spark.range(id, id + 1).write.mode("append").save(f"{root}/source", "delta")
            rows = spark.readStream.format("delta").load(f"{root}/source")
            writer = rows.writeStream.trigger(availableNow=True)
            writer.toTable("copy", checkpointLocation=f"{root}/a").awaitTermination()
            writer = spark.readStream.table("copy").writeStream.trigger(availableNow=True)
            writer.foreachBatch(look).start(checkpointLocation=f"{root}/b").awaitTermination()
    assert seen == [(0, [0]), (1, [1])]
