import pytest

from bayou import Error
from bayou.sql import DataFrame, SparkSession


def test_a_rewrite_that_changes_no_data_is_not_in_the_change_feed(spark: SparkSession) -> None:
    spark.sql("""CREATE TABLE t PARTITIONED BY (part)
                 TBLPROPERTIES (delta.enableChangeDataFeed = true)
                 AS SELECT id, id % 2 AS part FROM range(6)""")

    def rewrite(rows: DataFrame, **options: str) -> None:
        rows.write.saveAsTable("t", mode="overwrite", dataChange=False, **options)

    rows = spark.table("t")
    rewrite(rows)
    rewrite(rows.where("part = 1"), replaceWhere="part = 1")
    for wrong, options in [
        (rows.limit(5), {}),
        (rows.selectExpr("*", "1 AS extra"), {"mergeSchema": "true"}),
        (rows.where("id < 2"), {"replaceWhere": "id < 2"}),
    ]:
        with pytest.raises(Error, match="DELTA_DATA_CHANGE_FALSE"):
            rewrite(wrong, **options)

    assert (rows.count(), spark.sql("DESCRIBE HISTORY t").count()) == (6, 3)
    assert spark.sql("SELECT * FROM table_changes('t', 1)").isEmpty()
