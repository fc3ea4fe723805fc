"""A file for each command. Each reads its arguments and prints, and leaves the work to the packages below."""
