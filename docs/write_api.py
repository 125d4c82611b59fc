"""Write api.md from the public names' signatures and docstrings."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
_MODULES = "cfrcf", "cfrcf.evaluation", "cfrcf.report"
_HEAD = """# API

Every public name, with its defaults. `help(cfrcf.GaborCube)` and the like explain each
parameter, and [python.md](python.md) shows them at work. `python docs/write_api.py`
writes this page.
"""


def _row(name: str, thing: Any) -> str:
    summary = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())
    if hasattr(thing, "__dataclass_fields__"):  # A result, which users only read.
        return f"| `{name}` | {summary} |\n"
    parameters = inspect.signature(thing).parameters.values()
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    return f"| `{name}{bare}` | {summary} |\n"


def page() -> str:
    text = _HEAD
    for module in map(import_module, _MODULES):
        text += f"\n## `{module.__name__}`\n\n| name | what it does |\n| --- | --- |\n"
        things = {name: getattr(module, name) for name in module.__all__}
        text += "".join(
            _row(k, thing) for k, thing in things.items() if callable(thing)
        )
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
