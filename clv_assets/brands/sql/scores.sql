WITH scored AS (
    SELECT
        standing.*,
        -- Who entered in the unfinished period has no row in the panel yet.
        coalesce(segments.segment, standing.recent_segment) AS segment,
        segments.usage_tier,
        loyalty.* EXCLUDE (customer_id),
        CASE WHEN status = 'never bought' AND $valued THEN 0 ELSE worth.brand_clv END AS brand_clv,
        worth.value_if_retained,
        worth.last_purchase AS last_brand_purchase,
        risks.p_churn,
        CASE WHEN status = 'active' THEN worth.value_if_retained * risks.p_churn WHEN $valued THEN 0 END AS value_at_risk
    FROM standing
    LEFT JOIN (
        SELECT * FROM segments WHERE period_start = (SELECT max(period_start) FROM segments)
    ) AS segments USING (customer_id)
    LEFT JOIN loyalty USING (customer_id)
    LEFT JOIN worth USING (customer_id)
    LEFT JOIN risks USING (customer_id)
)

SELECT
    *,
    CASE WHEN status = 'active' THEN row_number() OVER (
        ORDER BY status != 'active', value_at_risk DESC, p_churn DESC, customer_id
    ) END AS risk_rank
FROM scored
ORDER BY risk_rank, brand_clv DESC, customer_id
