-- One row for each cohort, month and gap in months since the customer's previous purchase (NULL for a first purchase).
WITH dated AS (
    SELECT
        calendar.month,
        calendar.days_left,
        purchases.amount,
        min(calendar.month) OVER (PARTITION BY purchases.customer_id) AS cohort,
        lag(calendar.month) OVER (PARTITION BY purchases.customer_id ORDER BY purchases.day) AS previous_month
    FROM purchases
    JOIN calendar ON purchases.day = calendar.day
)
SELECT
    cohort,
    month,
    month - previous_month AS gap,
    count(*) AS purchases,
    coalesce(sum(amount), 0) AS sales,
    sum(days_left) AS days_left,
    min(days_left) AS fewest_days_left
FROM dated
GROUP BY cohort, month, month - previous_month
