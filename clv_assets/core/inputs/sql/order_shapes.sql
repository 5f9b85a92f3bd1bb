-- How the amounts of an order's lines relate. Lines that are exact copies say little: they may be two of one item.
SELECT
    count(*) AS orders,
    count(*) FILTER (lines > 1) AS with_lines,
    count(*) FILTER (varies) AS varying,
    count(*) FILTER (lines > 1 AND NOT varies AND differs) AS repeating,
    count(*) FILTER (lines > 1 AND is_line_value) AS priced,
    count(DISTINCT amount) AS amounts
FROM (
    SELECT count(*) AS lines, min(amount) AS amount, min(amount) <> max(amount) AS varies,
        min(content) <> max(content) AS differs, bool_and(abs(amount - _worth) < 0.011) AS is_line_value
    FROM (SELECT *, hash(*COLUMNS(* EXCLUDE (file, row_number))) AS content FROM lines)
    WHERE order_id IS NOT NULL AND coalesce(amount, 0) >= 0
    GROUP BY order_id, customer_id, day
)
