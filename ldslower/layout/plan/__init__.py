"""Decides the layout from summaries alone. The result is a frozen value; see `model`."""
