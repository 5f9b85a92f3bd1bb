-- More columns for each customer, NULL where there are none.
SELECT *
FROM customers
LEFT JOIN more USING (customer_id)
