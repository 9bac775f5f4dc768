"""Running neighbouring threads in the lanes of CPU vectors.

OpenCL has no masked accesses, so vector code only runs while all its lanes take the same path.
Where they disagree, each lane takes a scalar detour to the place where the paths join.
"""
