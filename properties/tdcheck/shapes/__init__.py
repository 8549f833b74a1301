"""The five ways of calling a candidate, in the order in which their selectors are tried."""

from tdcheck.shapes.batch import Batch
from tdcheck.shapes.loop import Loop
from tdcheck.shapes.replay import Replay
from tdcheck.shapes.shape import Shape
from tdcheck.shapes.step import Step
from tdcheck.shapes.targets import Targets

SHAPES: dict[str, Shape] = {
    shape.name: shape for shape in (Loop(), Replay(), Batch(), Targets(), Step())
}
