-- What each line is worth after tax and refunds, and why it is not revenue if it is not.
WITH netted AS (
    SELECT
        *,
        CASE WHEN amount <> 0 THEN amount - coalesce(tax, 0) ELSE amount END AS before_refund,
        CASE WHEN amount > 0 THEN least(coalesce(abs(refunded), 0) / amount, 1) ELSE 0 END AS refunded_share,
        coalesce(refund_date > day, false) AS is_refunded_later,
        bool_or(amount > 0) OVER (PARTITION BY customer_id, status) AS was_charged,
        coalesce(bool_or(amount < 0) OVER (PARTITION BY customer_id), false) AS has_refund_lines
    FROM lines
)
SELECT
    * EXCLUDE (before_refund, refunded_share, is_refunded_later, was_charged, has_refund_lines)
    REPLACE ((before_refund - (before_refund * refunded_share)::DECIMAL(18, 4))::DECIMAL(18, 4) AS amount),
    CASE WHEN is_refunded_later THEN before_refund * refunded_share ELSE 0 END::DECIMAL(18, 4) AS later_refund,
    CASE
        -- A negative line marked "cancelled" undoes an order that is counted, unless that is marked too.
        WHEN list_contains($excluded, status) AND (was_charged OR coalesce(amount, 0) >= 0)
            THEN 'order_' || regexp_replace(status, '[^\pL\d]+', '_', 'g')
        WHEN is_refunded_later AND refunded_share > 0 THEN NULL
        WHEN refunded_share = 1 THEN 'refunded_in_full'
        WHEN status = 'refunded' AND NOT has_refund_lines AND coalesce(refunded, 0) = 0 THEN 'refunded_in_full'
    END AS outcome
FROM netted
