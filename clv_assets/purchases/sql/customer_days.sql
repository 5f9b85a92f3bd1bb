-- One row for each customer and day. A free order is a purchase; a day cancelled in full is not.
SELECT
    customer_id,
    day,
    sum(amount) AS amount,
    coalesce(sum(amount) > 0 OR min(amount) >= 0, TRUE) AS is_purchase
FROM lines
WHERE day < $before
GROUP BY customer_id, day
