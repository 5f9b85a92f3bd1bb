"""Candidate models, their backtests, the published forecast and the customer scores built on it."""
