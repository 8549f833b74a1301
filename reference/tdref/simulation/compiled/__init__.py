"""Everything that needs Numba. Nothing imports this package until a loop is compiled."""

from tdref.simulation.compiled.jit import compile_loop
from tdref.simulation.compiled.sparse import sparse_traces

__all__ = ["compile_loop", "sparse_traces"]
