"""From modules to addresses: `summary` reads each module, `link` joins them, `plan` decides, and `rewrite` edits."""
