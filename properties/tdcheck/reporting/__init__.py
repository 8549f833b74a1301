"""What a check says: as values, as text, and as files."""
