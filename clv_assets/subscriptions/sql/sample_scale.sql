-- How many times the monthly revenue of some customers the whole base had as a day began.
SELECT coalesce(
    sum(revenue) / nullif(sum(revenue) FILTER (customer_id IN (SELECT customer_id FROM customers)), 0), 1
)::DOUBLE AS scale
FROM (SELECT *, monthly_revenue::DECIMAL(38, 10) AS revenue FROM contracts)
WHERE start_date < $day AND coalesce(end_date >= $day, true)
