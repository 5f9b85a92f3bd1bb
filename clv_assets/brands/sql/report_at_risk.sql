SELECT
    customer_id AS customer,
    segment,
    usage_tier AS usage,
    last_brand_purchase AS last_bought,
    p_churn AS chance_of_lapsing,
    value_if_retained,
    value_at_risk
FROM brand_scores
WHERE risk_rank <= $listed
ORDER BY risk_rank
