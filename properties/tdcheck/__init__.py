"""Tells whether temporal-difference code is right and, if not, what it computes."""
