"""exact."""

__all__: list[str] = []
