SELECT
    horizon_months AS "Months ahead",
    replace(replace(model, 'subscription_', ''), '_', ' ') AS "Forecast",
    count(*) AS "Dates",
    sum(abs(expected_leavers - actual_leavers)) / nullif(sum(actual_leavers), 0) AS "Error in leavers",
    sum(abs(expected_revenue - actual_revenue)) / nullif(sum(actual_revenue), 0) AS "Error in revenue",
    avg(value) AS "AUC"
FROM subscription_backtests JOIN backtest_metrics USING (observation_end, horizon_months, model)
WHERE metric = 'auc'
GROUP BY horizon_months, model
ORDER BY horizon_months, model <> 'subscription_published', model DESC
