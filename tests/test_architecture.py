"""Imports point one way."""

import ast

from tests.conftest import ROOT

LAYERS = (
    "errors options readings differences reporting search strategies laws cases "
    "shapes models checking diagnosis runner isolation demos api testing cli"
)


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_reference_knows_nothing_of_the_checker():
    used = {name.split(".")[0] for path in ROOT.glob("reference/**/*.py") for name in imports(path)}
    assert "numpy" in used
    assert not used & {"tdcheck", "hypothesis"}


def test_each_layer_imports_only_those_before_it():
    layers, package = LAYERS.split(), ROOT / "properties/tdcheck"
    backward = [
        (path.name, name)
        for path in package.rglob("*.py")
        if (layer := path.relative_to(package).parts[0].removesuffix(".py"))[0] != "_"
        for name in imports(path)
        if name.startswith("tdcheck.") and layers.index(name.split(".")[1]) > layers.index(layer)
    ]
    assert backward == []
