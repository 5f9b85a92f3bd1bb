-- Each model's metrics over its dates. Errors of totals count without their sign, and by the size of the total.
WITH paired AS (
    SELECT own.*, plain.value AS bg_nbd_value, t.actual_purchases, abs(t.actual_revenue) AS actual_revenue
    FROM metrics AS own
    INNER JOIN totals AS t USING (observation_end, horizon_months)
    LEFT JOIN (FROM metrics WHERE model = 'bg_nbd') AS plain USING (observation_end, horizon_months, metric)
    ORDER BY ALL
)

SELECT
    horizon_months,
    model,
    count(DISTINCT observation_end) AS dates,
    avg(value) FILTER (metric = 'accuracy') AS accuracy,
    avg(value) FILTER (metric = 'precision') AS "precision",
    avg(value) FILTER (metric = 'recall') AS recall,
    avg(value) FILTER (metric = 'auc') AS auc,
    avg(value) FILTER (metric = 'log_loss') AS log_loss,
    sum(value) FILTER (metric = 'log_loss' AND bg_nbd_value IS NOT NULL)
    / sum(bg_nbd_value) FILTER (metric = 'log_loss') AS log_loss_over_bg_nbd,
    avg(value) FILTER (metric = 'accuracy_lift') AS accuracy_lift,
    avg(value) FILTER (metric = 'gini') AS gini,
    sqrt(avg(value ** 2) FILTER (metric = 'revenue_rmse')) AS revenue_rmse,
    sum(abs(value) * actual_purchases) FILTER (metric = 'purchases_total_error')
    / sum(actual_purchases) FILTER (metric = 'purchases_total_error') AS purchases_total_error,
    sum(abs(value) * actual_revenue) FILTER (metric = 'revenue_total_error')
    / sum(actual_revenue) FILTER (metric = 'revenue_total_error') AS revenue_total_error
FROM paired
GROUP BY horizon_months, model
ORDER BY horizon_months, log_loss_over_bg_nbd, model
