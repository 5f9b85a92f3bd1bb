-- One row for each cohort and month that all its subscribers have had the time to reach.
WITH alike AS (
    SELECT
        date_trunc('month', joined)::DATE AS cohort,
        CASE WHEN churned THEN greatest(ceil(orders), 1) ELSE 1e6 END AS months_paid,
        count(*) AS customers,
        sum(first_revenue) AS monthly_revenue
    FROM customer_values
    WHERE business = 'subscriptions' AND is_new AND joined IS NOT NULL
    GROUP BY ALL
),

aged AS (
    SELECT *, unnest(range(date_diff('month', cohort, $as_of::DATE))) AS months_since_first FROM alike
)

SELECT
    'subscriptions' AS business,
    cohort,
    months_since_first,
    sum(customers) AS customers,
    sum(customers * (months_paid > months_since_first)::INT) / sum(customers) AS retention,
    sum(monthly_revenue * least(months_paid, months_since_first + 1)) / sum(customers) AS cumulative_revenue
FROM aged
GROUP BY cohort, months_since_first
