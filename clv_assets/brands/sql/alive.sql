-- All four cells, the empty ones too.
SELECT brand_alive, shop_alive, count(customer_id) AS customers, sum(brand_clv) AS brand_clv
FROM (VALUES (TRUE), (FALSE)) AS brand (brand_alive)
CROSS JOIN (VALUES (TRUE), (FALSE)) AS shop (shop_alive)
LEFT JOIN scores USING (brand_alive, shop_alive)
GROUP BY brand_alive, shop_alive
