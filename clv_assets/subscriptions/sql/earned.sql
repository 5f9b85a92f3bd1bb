-- What each customer's contracts earned from one day up to another, a number of months later.
SELECT
    customer_id,
    sum((
        monthly_revenue * $months * (least(end_date, $until) - greatest(start_date, $since)) / ($until::DATE - $since::DATE)
    )::DECIMAL(38, 10))::DOUBLE AS actual_revenue
FROM contracts SEMI JOIN customers USING (customer_id)
WHERE start_date < $until AND coalesce(end_date > $since, true)
GROUP BY customer_id
