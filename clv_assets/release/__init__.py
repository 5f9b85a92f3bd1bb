"""The last asset, which alone writes results."""
