-- For each segment, the two categories that it favours most and the one that it favours least.
SELECT segment, category, share_of_baskets, lift, lift_for_basket_size
FROM brand_basket_lift
WHERE q_value < 0.05 AND (lift > 1) = (lift_for_basket_size > 1)
QUALIFY row_number() OVER (PARTITION BY segment, lift > 1 ORDER BY abs(lift_for_basket_size - 1) DESC, category)
    <= CASE WHEN lift > 1 THEN 2 ELSE 1 END
ORDER BY segment, lift DESC, category
