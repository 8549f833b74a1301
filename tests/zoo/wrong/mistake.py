"""A wrong implementation: a right one, a small edit, and the diagnosis that it deserves."""

from dataclasses import dataclass, replace
from itertools import product

from tests.zoo.specimen import Specimen


@dataclass(frozen=True)
class Mistake:
    original: Specimen
    form: str
    edits: tuple
    faults: tuple  # for each fault in the code, the ids that describe it
    behaves_as: str | None = None

    @property
    def name(self):
        faults = "+".join(ids[0] for ids in self.faults) or "unnamed"
        return f"{faults}:{self.form}:{self.original.name}"

    @property
    def specimen(self):
        specimen = self.original
        for changes in self.edits:
            specimen = specimen.edited(changes)
        return specimen

    @property
    def diagnoses(self):
        """Every acceptable list of fault ids, sorted."""
        return [sorted(set(ids)) for ids in product(*self.faults)]

    def __add__(self, other):
        return replace(
            self,
            form=f"{self.form}+{other.form}",
            edits=self.edits + other.edits,
            faults=self.faults + other.faults,
            behaves_as=None,
        )


def wrong(fault, form, changes, *originals, behaves_as=None):
    """One edit made to each original. `fault` is an id, "a|b" if both describe it, or None."""
    faults = (tuple(fault.split("|")),) if fault else ()
    return [Mistake(original, form, (changes,), faults, behaves_as) for original in originals]
