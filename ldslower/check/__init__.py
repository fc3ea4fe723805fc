"""Judges layouts. It shares no decisions with the planner."""
