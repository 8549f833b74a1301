"""Right implementations, one module for each shape."""

from tests.zoo.right import batch, loop, replay, step, targets
from tests.zoo.specimen import Specimen

RIGHT = {
    specimen.name: specimen
    for module in (step, replay, targets, batch, loop)
    for specimen in vars(module).values()
    if isinstance(specimen, Specimen)
}
