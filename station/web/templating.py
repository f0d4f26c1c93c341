"""Pages from their templates."""

import posixpath
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse

FOLDER = Path(__file__).parent

_templates = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def modules_of(script: str) -> list[str]:
    """A script and all that it imports. A page lists them, or the browser would find them one round trip at a time."""
    found = [script]
    for module in found:
        for imported in re.findall(r'^import .*"(.+)";$', (FOLDER / module).read_text("utf-8"), re.MULTILINE):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module), imported))
            if path not in found:
                found.append(path)
    return found


def page(template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values, modules_of=modules_of))
