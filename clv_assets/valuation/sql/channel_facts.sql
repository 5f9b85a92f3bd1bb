-- One row for each business and channel, from the true new customers of the last two years in which any came.
WITH recent AS (
    SELECT
        *,
        (forecast - first_revenue) * coalesce(horizon_over_first_year, 1) AS later_revenue,
        max(joined) OVER (PARTITION BY business) AS latest
    FROM first_years
    QUALIFY (is_new OR NOT bool_or(is_new) OVER (PARTITION BY business))
        AND (joined IS NULL OR joined > latest - INTERVAL 2 YEAR)
)

SELECT
    business,
    channel,
    count(*) AS customers,
    count(*) FILTER (joined IS NULL OR joined > latest - INTERVAL 1 YEAR) AS customers_last_year,
    avg(first_revenue) AS first,
    avg(later_revenue) AS later,
    coalesce(var_pop(first_revenue), 0) AS first_variance,
    coalesce(var_pop(later_revenue), 0) AS later_variance
FROM recent
GROUP BY ALL
ORDER BY ALL
