"""Customer lifetime value from an orders file."""
