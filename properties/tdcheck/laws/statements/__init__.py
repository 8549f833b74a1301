"""The laws of the reference, one function each, by topic."""
