"""The algorithms taken apart, so that one part at a time can be made wrong or varied."""
