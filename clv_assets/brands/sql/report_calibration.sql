SELECT avg(p_churn) AS forecast, avg(lapsed::INTEGER) AS actual
FROM (SELECT *, ntile(10) OVER (ORDER BY p_churn, observation_end, customer_id) AS tenth FROM brand_churn_backtest)
GROUP BY tenth
ORDER BY tenth
