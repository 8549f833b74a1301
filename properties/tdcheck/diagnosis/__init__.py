"""What wrong code computes instead: the fault's name, the formula, and what it costs."""
