"""Checking in a separate process, which the code under test cannot turn green or hang."""
