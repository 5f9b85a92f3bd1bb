-- The terms whose intervals exclude 1, clearest first.
SELECT term, ratio, ci_low, ci_high, proportionality_p_value < $least_p_value / count(*) OVER () AS drifts
FROM subscription_drivers
WHERE model = $model
QUALIFY ci_low > 1 OR ci_high < 1
ORDER BY abs(ln(ratio)) / (ln(ci_high) - ln(ci_low)) DESC, term
LIMIT 12
