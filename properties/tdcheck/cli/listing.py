"""`tdcheck list`."""

from argparse import Namespace

from tdcheck.checking.trial import PROPERTIES
from tdcheck.cli.session import emit, text_stream
from tdcheck.demos import DEMOS
from tdcheck.diagnosis.faults import FAULTS
from tdcheck.laws import LAWS
from tdcheck.laws.central import CENTRAL
from tdcheck.models.catalogue import ALGORITHMS
from tdcheck.models.variants import VARIANTS
from tdcheck.reporting.files import FORMAT, as_json


def catalogue() -> dict[str, dict[str, str]]:
    return {
        "algorithms": {
            each.id: f"{each.definition}  [{', '.join(each.shapes.split())}]"
            for each in ALGORITHMS.values()
        },
        "properties": PROPERTIES | {id: LAWS[id].statement for id in CENTRAL},
        "faults": {each.id: each.summary for each in FAULTS.values()},
        "variants": {each.id: each.summary for each in VARIANTS.values()},
        "laws": {each.id: each.statement for each in LAWS.values()},
        "demos": {name: demo.summary for name, demo in DEMOS.items()},
    }


def run_list(arguments: Namespace) -> int:
    sections, stream = catalogue(), text_stream(arguments.json)
    for title, entries in sections.items():
        width = max(map(len, entries))
        rows = (f"  {id:<{width}}  {text}" for id, text in entries.items())
        print(title, *rows, "", sep="\n", file=stream)
    if arguments.json:
        emit(arguments.json, as_json({"format": FORMAT, **sections}))
    return 0
