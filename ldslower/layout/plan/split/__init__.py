"""Turns the program's layout into each module's edits, in that module's own names."""
