SELECT segment, category, share_of_baskets, lift, lift_for_basket_size
FROM brand_basket_lift
WHERE q_value < 0.05 AND lift > 1 AND lift_for_basket_size > 1
QUALIFY row_number() OVER (PARTITION BY segment ORDER BY lift DESC, category) <= 3
ORDER BY segment, lift DESC, category
