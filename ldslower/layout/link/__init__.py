"""Joins the summaries of one or more modules into a program, as a linker would join the modules."""
