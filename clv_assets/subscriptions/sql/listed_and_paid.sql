SELECT * FROM listed
UNION ALL BY NAME
SELECT * FROM paid ANTI JOIN listed USING (customer_id)
