"""Facts about a function that several passes need."""
