"""What users store: summaries, plans, and the metadata of lowered modules. See docs/formats.md."""
