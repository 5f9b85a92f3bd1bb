-- Only the dates on which every model was fitted, so that all face the same test.
WITH scores AS (
    SELECT *, count(DISTINCT metrics.model) OVER (PARTITION BY observation_end) AS models
    FROM backtest_metrics AS metrics
    JOIN (
        VALUES
            ('brand_churn_published', 'Published: the mean of the two regressions', 0),
            ('brand_churn_logistic', 'Logistic regression', 1),
            ('brand_churn_cox', 'Cox regression', 2),
            ('brand_churn_markov', 'Plain Markov chain', 3)
    ) AS names (model, name, place) USING (model)
)

SELECT
    name AS model,
    avg(value) FILTER (metric = 'log_loss') AS log_loss,
    avg(value) FILTER (metric = 'auc') AS auc,
    count(DISTINCT observation_end) AS dates
FROM scores
WHERE models = (SELECT max(models) FROM scores)
GROUP BY name, place
ORDER BY place
