# x264: the video encoder's lookahead, which estimates motion and the cost of each block.
fetch() { debian libx264-164; }

cpu=gfx1100 embedded x264-lookahead-gfx1100 libx264.so.164 hierarchical_motion
