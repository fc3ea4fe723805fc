"""Super-alignment and bin packing. It knows sizes, alignments, taken bytes and conflicts, and no LLVM."""
