SELECT customer_id, contract_number, true AS is_latest, tenure_months, churned, billing_months, monthly_revenue
FROM priced
WHERE reason IS NULL
