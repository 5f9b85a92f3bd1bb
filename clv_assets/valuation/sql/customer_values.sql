-- One row for each business and customer: their past beside their forecast.
WITH scores AS (
    SELECT 'transactions' AS business, * FROM buyer_scores
    UNION ALL
    SELECT 'subscriptions', * FROM subscriber_scores
),

forecasts AS (
    SELECT
        * EXCLUDE (churned, billing_months, p_churn_1m, p_churn_3m, p_churn_12m),
        churned IS NOT TRUE AS active,
        billing_months * 365.25 / 12 AS renewal_days,
        CASE billing_months
            WHEN 1 THEN 1 - p_churn_1m
            WHEN 3 THEN 1 - p_churn_3m
            ELSE pow(1 - p_churn_12m, billing_months / 12)  -- One of the year's renewals.
        END AS p_renewal
    FROM scores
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
