-- One row for each customer and day: a refund if negative, and otherwise a purchase. A free order is a purchase, and a
-- day cancelled in full has no row.
SELECT customer_id, day, sum(amount) AS amount
FROM lines
WHERE day < $before
GROUP BY customer_id, day
HAVING coalesce(sum(amount) <> 0 OR min(amount >= 0), TRUE)
