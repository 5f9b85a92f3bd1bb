-- What each line is worth after tax and undated refunds, and why it is not revenue if it is not.
SELECT * EXCLUDE (was_charged, has_refund_lines) REPLACE (
    CASE
        WHEN amount > 0 AND refunded <> 0 AND abs(refunded) < amount
            THEN round((amount - coalesce(tax, 0)) * (1 - abs(refunded) / amount), 4)::DECIMAL(18, 4)
        WHEN amount <> 0 THEN amount - coalesce(tax, 0)
        ELSE amount
    END::DECIMAL(18, 4) AS amount
),
CASE
    -- A negative line marked "cancelled" undoes an order that is counted, unless that is marked too.
    WHEN list_contains($excluded, status) AND (was_charged OR coalesce(amount, 0) >= 0)
        THEN 'order_' || regexp_replace(status, '[^\pL\d]+', '_', 'g')
    WHEN amount > 0 AND abs(refunded) >= amount THEN 'refunded_in_full'
    WHEN status = 'refunded' AND NOT has_refund_lines AND (coalesce(refunded, 0) = 0) THEN 'refunded_in_full'
END AS outcome
FROM (
    SELECT
        *,
        bool_or(amount > 0) OVER (PARTITION BY customer_id, status) AS was_charged,
        coalesce(bool_or(amount < 0) OVER (PARTITION BY customer_id), false) AS has_refund_lines
    FROM lines
)
