-- One row for each cohort and month with refunds. One from before the customer's first purchase belongs to no cohort.
WITH customers AS (
    SELECT customer_id, min(day) AS first_purchase FROM purchases GROUP BY customer_id
)
SELECT joined.month AS cohort, refunded.month, sum(refunds.amount) AS refunds
FROM refunds
JOIN customers ON refunds.customer_id = customers.customer_id AND refunds.day >= customers.first_purchase
JOIN calendar AS joined ON customers.first_purchase = joined.day
JOIN calendar AS refunded ON refunds.day = refunded.day
GROUP BY joined.month, refunded.month
