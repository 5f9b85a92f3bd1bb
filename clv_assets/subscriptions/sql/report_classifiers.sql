SELECT replace(model, '_', ' ') AS "Classifier", auc AS "AUC", accuracy AS "Accuracy", log_loss AS "Log loss"
FROM subscription_classifiers
ORDER BY auc DESC, model
