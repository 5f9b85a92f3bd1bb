-- One row for each customer with value at risk. Without a margin or an offer, the columns that need them are NULL.
WITH at_risk AS (
    SELECT customer_id, sum(value_at_risk) AS value_at_risk, $save_rate::DOUBLE * sum(value_at_risk) AS saved
    FROM customer_values
    GROUP BY customer_id
    HAVING sum(value_at_risk) > 0
)

SELECT
    customer_id,
    row_number() OVER (ORDER BY value_at_risk DESC, customer_id) AS rank,
    value_at_risk,
    $save_rate::DOUBLE AS assumed_save_rate,
    CASE WHEN $margin::DOUBLE IS NOT NULL THEN saved - $cost::DOUBLE END AS expected_gain,
    expected_gain > 0 AS worth_contacting,
    $cost::DOUBLE * coalesce($margin::DOUBLE, 1) / saved AS break_even_margin
FROM at_risk
ORDER BY rank
