SELECT customer_id, last_purchase, net_revenue::DOUBLE AS net_revenue, p_lapse, value_if_retained, value_at_risk
FROM (FROM customer_scores WHERE value_at_risk > 0 ORDER BY value_at_risk DESC, customer_id LIMIT 10)
JOIN rfm USING (customer_id)
ORDER BY value_at_risk DESC, customer_id
