-- cd examples/debezium && bayou sql -f apply.sql
-- Applies Debezium's change events for a PostgreSQL table. The second file repeats one event, and
-- has two that come late. Run it as often as you like: the tables stay the same.

-- A delete has its key in `before`, and every other event has its row in `after`.
CREATE TEMPORARY VIEW changes AS
SELECT coalesce(after.id, before.id) AS id, after.name, after.tier, after.city, op, source.lsn
FROM json.`feed-*.json` WITH (
  mode = 'FAILFAST',
  schema = 'op STRING, source STRUCT<lsn: BIGINT>, before STRUCT<id: BIGINT>,
            after STRUCT<id: BIGINT, name: STRING, tier: STRING, city: STRING>'
);

APPLY CHANGES INTO customers FROM changes KEYS (id)
APPLY AS DELETE WHEN op = 'd'
APPLY AS TRUNCATE WHEN op = 't'
SEQUENCE BY lsn
COLUMNS * EXCEPT (op, lsn);

APPLY CHANGES INTO customer_tiers FROM changes KEYS (id)
APPLY AS DELETE WHEN op = 'd'
APPLY AS TRUNCATE WHEN op = 't'
SEQUENCE BY lsn
COLUMNS * EXCEPT (op, lsn)
STORED AS SCD TYPE 2 TRACK HISTORY ON (tier);

SELECT * FROM customers ORDER BY id;
SELECT * FROM customer_tiers ORDER BY id, __START_AT;
