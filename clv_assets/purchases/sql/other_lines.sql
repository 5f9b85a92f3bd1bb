-- Each recurring payment is cancelled on its own day, so that what remains of that day is the purchase.
SELECT customer_id, day, amount FROM lines
UNION ALL
SELECT customer_id, day, CAST(-amount AS DECIMAL(18, 4)) AS amount FROM payments
