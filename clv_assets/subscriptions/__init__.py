"""Contracts, where churn is observed: retention, its drivers, and what subscribers are worth."""
