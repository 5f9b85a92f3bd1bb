"""From order lines to purchases, refunds and the RFM table."""
