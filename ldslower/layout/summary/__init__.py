"""What the planner needs to know of a module, and nothing that needs the module's text again."""
