-- Where each period's customers were in the next period that shares no day with it. 0 is not seen in the shop.
SELECT period, segment AS from_segment, observed AS from_observed, coalesce(next_segment, 0) AS to_segment, count(*) AS customers
FROM panel
WHERE period <= $last_origin
GROUP BY period, segment, observed, coalesce(next_segment, 0)
