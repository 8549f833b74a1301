"""approximators."""

__all__: list[str] = []
