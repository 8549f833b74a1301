"""The inputs that a candidate is tried on: what they are, and how they are made and shrunk."""
