SELECT rule AS "Who", subscribers AS "Subscribers", share_churned AS "Have left"
FROM subscription_rules
ORDER BY share_churned DESC, rule
