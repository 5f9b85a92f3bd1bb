SELECT customer_id AS customer, status, last_brand_purchase AS last_bought, value_if_retained AS value_if_won_back
FROM brand_scores
WHERE status IN ('lapsed', 'away') AND value_if_retained > 0
ORDER BY value_if_retained DESC, customer_id
LIMIT $listed
