-- The columns of buyer_facts.sql for subscribers, whose revenue accrues by the day and whose second order is a renewal.
WITH timed AS (
    SELECT *, tenure_months * 365.25 / 12 AS tenure_days, monthly_revenue::DOUBLE * 12 / 365.25 AS daily
    FROM subscribers
    JOIN (SELECT customer_id, billing_months FROM subscription_scores) USING (customer_id)
)

SELECT
    'subscriptions' AS business,
    customer_id,
    start_date::DATE AS joined,
    coalesce(start_known, TRUE) AND coalesce(entry_months, 0) = 0 AS is_new,
    date_diff('day', start_date::DATE, $as_of::DATE) AS days_watched,
    tenure_days,
    tenure_months::DOUBLE AS orders,
    churned,
    CASE WHEN tenure_months > billing_months THEN billing_months * 365.25 / 12 END AS second_order_days,
    daily * tenure_days AS revenue,
    monthly_revenue::DOUBLE AS first_revenue,
    daily * least(tenure_days, 30) AS revenue_30,
    daily * least(tenure_days, 90) AS revenue_90,
    daily * least(tenure_days, 180) AS revenue_180,
    daily * least(tenure_days, 365) AS revenue_365
FROM timed
