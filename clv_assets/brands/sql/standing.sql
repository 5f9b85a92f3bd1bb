-- Where each customer stands with the brand and the shop, from the last row of the panel of months.
SELECT
    customer_id,
    segment AS recent_segment,
    periods_without_target AS months_without_brand,
    periods_without_target < $churn_after AS brand_alive,
    periods_away < $churn_after AS shop_alive,
    CASE
        WHEN periods_without_target IS NULL THEN 'never bought'
        WHEN periods_without_target >= $churn_after THEN 'lapsed'
        WHEN periods_away >= $churn_after THEN 'away'
        ELSE 'active'
    END AS status
FROM latest
