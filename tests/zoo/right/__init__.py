"""Right implementations, one module for each shape."""

from tests.zoo.right import batch, loop, replay, restyled, step, targets
from tests.zoo.specimen import Specimen

WRITTEN = {
    specimen.name: specimen
    for module in (step, replay, targets, batch, loop)
    for specimen in vars(module).values()
    if isinstance(specimen, Specimen)
}
RIGHT = WRITTEN | {specimen.name: specimen for specimen in restyled.SPECIMENS}
