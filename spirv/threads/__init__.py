"""The two ways to run HIP's threads: as loops in one work-item, or one work-item each."""
