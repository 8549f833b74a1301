"""The `tdcheck` command."""

from tdcheck.cli.arguments import main

__all__ = ["main"]
