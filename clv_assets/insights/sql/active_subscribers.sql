-- Those who were subscribed on $start and whose leaving would have been seen, with whether they reached $end.
SELECT
    COLUMNS('^(customer_id|monthly_revenue)$'),
    date_diff('day', start_date, $start) / $month AS tenure_months,
    NOT (churned AND end_date < $end) AS stayed
FROM spells
WHERE
    start_date < $start
    AND NOT (churned AND end_date < $start)
    AND date_diff('day', start_date, $start) / $month >= entry_months
