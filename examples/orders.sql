-- bayou sql -f examples/orders.sql
-- The table is written to ./warehouse/main/default/orders, where any Delta reader can open it.

DROP TABLE IF EXISTS orders;
CREATE TABLE orders (order_id BIGINT, order_status STRING, amount DECIMAL(12,2)) USING DELTA;

INSERT INTO orders VALUES (1, 'placed', 19.99), (2, 'placed', 250.00), (3, 'test_data', 0);
DELETE FROM orders WHERE order_status = 'test_data';
UPDATE orders SET order_status = 'cancelled' WHERE order_id = 2;

CREATE TEMPORARY VIEW staging_orders (order_id, order_status, amount) AS
VALUES (1, 'shipped', 19.99), (4, 'placed', 42.50);

MERGE INTO orders AS target
USING staging_orders AS source ON target.order_id = source.order_id
WHEN MATCHED THEN UPDATE SET *
WHEN NOT MATCHED THEN INSERT *;

SELECT * FROM orders ORDER BY order_id;

-- Every version can be read again, and restored.
SELECT version, operation FROM (DESCRIBE HISTORY orders) ORDER BY version;
SELECT * FROM orders VERSION AS OF 1 ORDER BY order_id;
RESTORE TABLE orders TO VERSION AS OF 1;
