SELECT
    $business AS business,
    coalesce(earlier.rfm_segment, $newcomers) AS from_segment,
    today.rfm_segment AS to_segment,
    $since AS since,
    count(*) AS customers,
    sum(worth.net_revenue) AS net_revenue,
    sum(worth.clv) AS clv
FROM today
LEFT JOIN earlier USING (customer_id)
LEFT JOIN worth USING (customer_id)
GROUP BY ALL
ORDER BY ALL
