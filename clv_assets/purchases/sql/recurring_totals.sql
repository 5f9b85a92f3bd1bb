SELECT
    count(*) AS payments,
    count(DISTINCT customer_id) AS payers,
    sum(amount) AS recurring,
    (SELECT sum(amount) FROM lines WHERE day < $as_of) - recurring AS other
FROM payments
