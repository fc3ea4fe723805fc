"""What each command does with files. `cli` only parses the arguments."""
