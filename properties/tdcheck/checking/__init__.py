"""Running a candidate on cases, and comparing what it returns with what it should."""
