SELECT
    customer_id AS "Subscriber",
    tenure_months AS "Months so far",
    monthly_revenue AS "A month",
    p_churn_12m AS "Leaves within 12 months",
    clv AS "CLV"
FROM subscription_scores
WHERE clv > 0
ORDER BY clv DESC, customer_id
LIMIT 10
