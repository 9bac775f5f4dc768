"""Running neighbouring threads in the lanes of CPU vectors.

Where the lanes disagree at a branch, each way runs under a mask, or each lane takes a scalar
detour to the place where the paths join. `ways` chooses.
"""
