SELECT date_trunc('month', $as_of)::DATE AS month, $as_of AS as_of, *
FROM customer_scores
