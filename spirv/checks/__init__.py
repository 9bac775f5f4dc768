"""What the passes of CHIP_CHECK share. docs/Checking.md describes what they find.

Until threads are mapped, a check's slow part is one operation of ours, so that the analyses and
the vectoriser see no calls and no atomics. The check-routines pass then makes it a call.
"""
