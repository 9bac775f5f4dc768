"""The runtime's side of CHIP_CHECK. Nothing here is imported without it."""
