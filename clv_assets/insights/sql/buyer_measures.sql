-- One row for each customer as they stood on $as_of: their RFM, and what they did in the months before.
WITH bought AS (
    SELECT
        customer_id,
        sum(CASE WHEN day >= $quarter_ago THEN 1 ELSE 0 END) AS purchases_3m,
        -- Twelfths of the year before, since calendar months would touch thirteen.
        count(DISTINCT floor(date_diff('day', $year_ago, day) / 30.5)) AS active_months_12m,
        sum(amount) AS amount
    FROM purchases
    WHERE day >= $year_ago AND day < $as_of
    GROUP BY customer_id
),

refunded AS (
    SELECT customer_id, count(*) AS refunds_12m, sum(amount) AS amount
    FROM refunds
    WHERE day >= $year_ago AND day < $as_of
    GROUP BY customer_id
)

SELECT
    rfm.customer_id,
    rfm.age_days - rfm.recency_days AS idle_days,
    rfm.age_days,
    rfm.frequency + 1 AS purchases,
    CAST(coalesce(bought.purchases_3m, 0) AS BIGINT) AS purchases_3m,
    coalesce(bought.active_months_12m, 0) AS active_months_12m,
    rfm.mean_purchase_value AS order_value,
    CAST(coalesce(bought.amount, 0) + coalesce(refunded.amount, 0) AS DOUBLE) AS revenue_12m,
    CAST(rfm.net_revenue AS DOUBLE) AS net_revenue,
    coalesce(refunded.refunds_12m, 0) AS refunds_12m
FROM rfm
LEFT JOIN bought ON rfm.customer_id = bought.customer_id
LEFT JOIN refunded ON rfm.customer_id = refunded.customer_id
