"""Semi-gradient TD, its family, and their exact theory."""

from tdref import control as control
from tdref import problems as problems
from tdref import targets as targets
from tdref.algorithms import *  # noqa: F403
from tdref.approximators import *  # noqa: F403
from tdref.exact import *  # noqa: F403
from tdref.processes import *  # noqa: F403
from tdref.simulation import *  # noqa: F403
