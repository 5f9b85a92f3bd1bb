-- For sums, which need no ids. The models are a third quicker where customers with like histories come together.
SELECT * EXCLUDE (customer_id)
FROM features
ORDER BY frequency, age_days, recency_days
