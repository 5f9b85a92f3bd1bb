SELECT
    customer_id AS "Subscriber",
    p_churn_12m AS "Leaves within 12 months",
    value_at_risk AS "Value at risk",
    risk_reasons AS "Why"
FROM subscription_scores
WHERE value_at_risk > 0
ORDER BY value_at_risk DESC, customer_id
LIMIT 10
