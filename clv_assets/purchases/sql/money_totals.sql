-- The same money, counted at each stage.
SELECT
    (SELECT sum(amount) FROM line_summary WHERE status = 'accepted') AS read_in,
    (SELECT coalesce(sum(amount), 0) FROM input_summary WHERE status = 'on_or_after_as_of') AS too_late,
    (SELECT coalesce(sum(amount), 0) FROM recurring_payments) AS recurring,
    (SELECT sum(amount) FROM purchases) + (SELECT coalesce(sum(amount), 0) FROM refunds) AS purchases_and_refunds,
    (SELECT sum(net_revenue) FROM rfm) AS in_rfm,
    (SELECT coalesce(sum(amount), 0) FROM refunds ANTI JOIN rfm USING (customer_id)) AS refunded_to_others
