"""Elementary functions as plain arithmetic, which the vectoriser widens like any other code."""
