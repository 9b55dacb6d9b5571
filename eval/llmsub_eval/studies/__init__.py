"""Studies: a grid of runs that are trained, scored and reported together."""
