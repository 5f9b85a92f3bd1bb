-- Buyers churn unless they repeat, over the whole log. For subscribers the period is a month, with one order in it.
WITH sums AS (
    SELECT
        business,
        coalesce(cohort, 'all') AS cohort,
        count(*) AS customers,
        sum(revenue) / nullif(sum(orders), 0) AS average_order,
        CASE WHEN business = 'transactions' THEN avg(orders) ELSE 1 END AS purchase_frequency,
        least(sum(churned::INT) / CASE WHEN business = 'transactions' THEN count(*) ELSE greatest(sum(orders), 1) END, 1)
            AS churn_rate,
        avg(revenue) * $margin AS value_to_date,
        avg(clv) AS clv
    FROM customer_values
    WHERE orders IS NOT NULL
    GROUP BY business, ROLLUP (customer_values.cohort)
)

SELECT
    *,
    1 - churn_rate AS repeat_rate,
    average_order * purchase_frequency / nullif(churn_rate, 0) * $margin AS clv_textbook
FROM sums
WHERE cohort <> $unknown
ORDER BY business, cohort
