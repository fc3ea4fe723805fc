"""LLVM and other programs: llvmlite, llc, child processes, and the objects and archives that hold modules."""
