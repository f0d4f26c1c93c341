"""`pytest --quick` leaves out the tests that need a browser, a broker, a model, drawn scenes or another process.

Nothing is marked by hand: it goes by what a test's module and fixtures import, also through `tests.support`.
"""

import ast
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
SLOW_IMPORTS = (
    *("playwright", "paho", "subprocess", "torch", "station.runtime", "station.odds"),
    *("vision.network", "vision.dice.reader", "vision.spheres.reader", "vision.scenes", "vision.training"),
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that need no browser, broker or model")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow = {item for item in items if any(map(_is_slow, _modules_of(item)))}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


def _modules_of(item):
    fixtures = [each for overrides in item._fixtureinfo.name2fixturedefs.values() for each in overrides]
    return {item.module.__name__, *(fixture.func.__module__ for fixture in fixtures)}


@cache
def _is_slow(module):
    if not module.startswith("tests."):
        return any(f"{module}.".startswith(f"{slow}.") for slow in SLOW_IMPORTS)
    path = ROOT / (module.replace(".", "/") + ".py")
    return path.is_file() and any(map(_is_slow, _imports_of(path)))


def _imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
