-- One row a customer: what they brought in their first days, and when they came back.
WITH money AS (
    SELECT customer_id, day, amount, TRUE AS is_purchase FROM purchases
    UNION ALL
    SELECT customer_id, day, matched_amount, FALSE FROM refunds
),

aged AS (
    SELECT money.*, rfm.first_purchase, rfm.age_days, date_diff('day', rfm.first_purchase, money.day) AS days
    FROM money
    JOIN rfm ON money.customer_id = rfm.customer_id
)

SELECT
    'transactions' AS business,
    customer_id,
    first_purchase AS joined,
    first_purchase >= $new_since AS is_new,
    age_days + 1 AS days_watched,
    CAST(age_days + 1 AS DOUBLE) AS tenure_days,
    CAST(count(*) FILTER (WHERE is_purchase) AS DOUBLE) AS orders,
    count(*) FILTER (WHERE is_purchase) = 1 AS churned,
    CAST(min(days) FILTER (WHERE is_purchase AND days > 0) AS DOUBLE) AS second_order_days,
    CAST(sum(amount) AS DOUBLE) AS revenue,
    CAST(sum(amount) FILTER (WHERE days = 0) AS DOUBLE) AS first_revenue,
    CAST(sum(amount) FILTER (WHERE days < 30) AS DOUBLE) AS revenue_30,
    CAST(sum(amount) FILTER (WHERE days < 90) AS DOUBLE) AS revenue_90,
    CAST(sum(amount) FILTER (WHERE days < 180) AS DOUBLE) AS revenue_180,
    CAST(sum(amount) FILTER (WHERE days < 365) AS DOUBLE) AS revenue_365
FROM aged
GROUP BY customer_id, first_purchase, age_days
