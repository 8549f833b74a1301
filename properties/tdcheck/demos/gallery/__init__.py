"""The demonstrations themselves: each measures, predicts, then draws."""
