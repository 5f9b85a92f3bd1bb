-- An order's total stands on one of its lines. The others follow that line, and have no money of their own.
WITH filled AS (
    SELECT * REPLACE (
        coalesce(customer_id, min(customer_id) OVER whole) AS customer_id,
        coalesce(day, min(day) OVER whole) AS day,
        coalesce(status, min(status) OVER whole) AS status
    ), max(refunded) OVER whole AS order_refunded, max(amount) OVER whole AS order_amount
    FROM lines
    WINDOW whole AS (PARTITION BY coalesce(order_id, file || ' ' || row_number))
)
SELECT * EXCLUDE (follows, order_refunded, order_amount) REPLACE (
    CASE WHEN follows THEN 0 ELSE amount END AS amount,
    CASE WHEN follows THEN NULL ELSE refunded END AS refunded,
    CASE WHEN order_refunded >= order_amount AND order_amount > 0 THEN 'refunded' ELSE status END AS status
)
FROM (
    SELECT *, order_id IS NOT NULL AND CASE
        WHEN amount IS NULL THEN order_amount IS NOT NULL
        ELSE row_number() OVER (PARTITION BY order_id, customer_id, day, amount ORDER BY _rest, file, row_number) > 1
    END AS follows
    FROM filled
)
