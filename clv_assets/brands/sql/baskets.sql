-- Baskets (a customer's day) by segment and category. A NULL category counts every basket.
-- Customers are dealt into groups, whose spread gives a test that allows for one customer's baskets being alike.
WITH dealt AS (
    SELECT customer_id, row_number() OVER (ORDER BY md5(customer_id), customer_id) % $groups AS hand
    FROM panel
    WHERE period = entry
),

items AS (
    SELECT customer_id, day, category
    FROM lines
    WHERE category IS NOT NULL
    GROUP BY customer_id, day, category
    HAVING coalesce(sum(amount) > 0 OR min(amount) >= 0, TRUE)
),

contents AS (
    SELECT customer_id, day, category FROM items
    UNION ALL
    SELECT DISTINCT customer_id, day, NULL AS category FROM items
)

SELECT dealt.hand, panel.segment, contents.category, count(*) AS baskets
FROM contents
JOIN calendar ON contents.day = CAST(calendar.day AS DATE)
JOIN panel ON panel.customer_id = contents.customer_id AND panel.period = calendar.period
JOIN dealt ON dealt.customer_id = contents.customer_id
GROUP BY dealt.hand, panel.segment, contents.category
