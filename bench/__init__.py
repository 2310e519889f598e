"""pgreel beside its peers, in one run: `uv run --group bench python -m bench EVENTS.csv`."""
