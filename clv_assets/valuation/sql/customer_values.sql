-- One row for each business and customer: their past beside their forecast.
WITH forecasts AS (
    SELECT
        business,
        customer_id,
        bool_or(active) AS active,
        sum(clv) AS clv,
        sum(value_at_risk) AS value_at_risk,
        sum(expected_revenue_1m) AS expected_1m,
        sum(expected_revenue_3m) AS expected_3m,
        sum(expected_revenue_12m) AS expected_12m,
        max(horizon_over_first_year) AS horizon_over_first_year,
        max(billing_months) * 365.25 / 12 AS renewal_days,
        max(1 - CASE billing_months WHEN 1 THEN p_churn_1m WHEN 3 THEN p_churn_3m ELSE p_churn_12m END) AS p_renewal,
        max(p_purchase_1m) AS p_1m,
        max(p_purchase_3m) AS p_3m,
        max(p_purchase_12m) AS p_12m
    FROM scores
    GROUP BY ALL
),

first_known AS (
    SELECT customer_id, arg_min(channel, (source, channel)) AS channel FROM channels WHERE channel <> '' GROUP BY ALL
)

SELECT
    * EXCLUDE (channel),
    coalesce(strftime(joined, '%Y-%m'), $unknown) AS cohort,
    coalesce(channel, $unknown) AS channel
FROM facts
FULL JOIN forecasts USING (business, customer_id)
LEFT JOIN first_known USING (customer_id)
