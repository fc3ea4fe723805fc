"""The steps of a lowering in order, the Python API, and what each command does with files and processes."""
