"""Reuse of bytes between variables that are never live together."""
