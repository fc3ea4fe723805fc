"""Moves allocas into a block reserved in the kernel's frame, one slice for each work-item."""
