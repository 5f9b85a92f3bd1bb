-- One row a customer and day of shopping: which kinds of goods they took home, and what they paid.
WITH labelled AS (
    SELECT
        lines.customer_id,
        lines.day,
        lines.amount,
        roles.slot,
        CASE
            WHEN roles.kind = 'category' AND targets.brand IS NOT NULL THEN 'target'
            WHEN roles.kind = 'category' THEN 'other'
            ELSE coalesce(roles.kind, 'rest')
        END AS kind
    FROM lines
    LEFT JOIN roles ON lines.category = roles.category
    LEFT JOIN targets ON lines.brand = targets.brand
    WHERE lines.day < $as_of
),

bought AS (
    SELECT customer_id, day, kind, slot, coalesce(sum(amount), 0) AS spend
    FROM labelled
    GROUP BY customer_id, day, kind, slot
    -- Free goods count. Refunds, and goods returned the same day, do not.
    HAVING coalesce(sum(amount) > 0 OR min(amount) >= 0, TRUE)
)

SELECT
    customer_id,
    day,
    max(CASE WHEN kind = 'target' THEN 1 ELSE 0 END) AS target,
    max(CASE WHEN kind = 'other' THEN 1 ELSE 0 END) AS other,
    max(CASE WHEN kind = 'competing' THEN 1 ELSE 0 END) AS competing,
    sum(CASE WHEN kind = 'target' THEN spend ELSE 0 END) AS target_spend,
    sum(CASE WHEN kind = 'other' THEN spend ELSE 0 END) AS other_spend,
    sum(CASE WHEN kind = 'competing' THEN spend ELSE 0 END) AS competing_spend,
    sum(spend) AS total_spend
    {watched}
FROM bought
GROUP BY customer_id, day
