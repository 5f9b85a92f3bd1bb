-- One row for each customer with a purchase before $as_of, from what was known by then.
WITH bought AS (
    SELECT
        customer_id,
        min(day) AS first_purchase,
        max(day) AS last_purchase,
        count(*) - 1 AS frequency,
        sum(amount) AS amount,
        min_by(amount, day) AS first_amount
    FROM purchases
    WHERE day < $as_of
    GROUP BY customer_id
),

refunded AS (
    SELECT customer_id, sum(amount) AS amount, sum(matched_amount) AS matched, sum(repeat_amount) AS of_repeats
    FROM refunds
    WHERE day < $as_of
    GROUP BY customer_id
)

SELECT
    b.customer_id,
    b.first_purchase,
    b.last_purchase,
    b.frequency,
    date_diff('day', b.first_purchase, b.last_purchase) AS recency_days,
    date_diff('day', b.first_purchase, $as_of) - 1 AS age_days,
    CAST(
        least(b.amount - b.first_amount + coalesce(r.of_repeats, 0), b.amount + coalesce(r.matched, 0)) AS DOUBLE
    ) / nullif(b.frequency, 0) AS monetary_value,
    CAST(b.amount + coalesce(r.matched, 0) AS DOUBLE) / (b.frequency + 1) AS mean_purchase_value,
    b.amount + coalesce(r.amount, 0) AS net_revenue
FROM bought AS b
LEFT JOIN refunded AS r ON b.customer_id = r.customer_id
