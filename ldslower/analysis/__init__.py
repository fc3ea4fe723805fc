"""What a module's code does. Each safety question has its one answer here, and nothing here edits."""
