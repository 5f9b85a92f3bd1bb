-- What each customer's contracts earned from one day up to the end of each horizon.
SELECT
    customer_id,
    months,
    sum((
        monthly_revenue * months * (least(end_date, until) - greatest(start_date, $since)) / (until - $since::DATE)
    )::DECIMAL(38, 10))::DOUBLE AS actual_revenue
FROM contracts
SEMI JOIN customers USING (customer_id)
JOIN (SELECT unnest($months) AS months, unnest($ends)::DATE AS until) AS horizons ON start_date < until
WHERE coalesce(end_date > $since, true)
GROUP BY customer_id, months
