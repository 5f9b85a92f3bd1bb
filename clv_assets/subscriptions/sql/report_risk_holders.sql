-- All the value at risk, and the fewest subscribers who hold half of it.
SELECT any_value(total), count(*) FILTER (running - value_at_risk < total / 2)
FROM (
    SELECT
        value_at_risk,
        sum(value_at_risk) OVER () AS total,
        sum(value_at_risk) OVER (ORDER BY value_at_risk DESC, customer_id) AS running
    FROM subscription_scores
)
