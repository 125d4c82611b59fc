"""The table in docs/development.md is the law of the imports."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported_parts(path):
    """Yield the top-level parts of the package that a file imports from."""
    depth = len(path.relative_to(ROOT / "cfrcf").parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == depth:
            names = [node.module] if node.module else [a.name for a in node.names]
            yield from (name.partition(".")[0] for name in names)


def test_imports_point_up_the_table():
    page = (ROOT / "docs/development.md").read_text("utf-8")
    cells = re.findall(r"^\| (`.*?) \|", page, re.M)
    order = re.findall(r"`(\w+)/?`", " ".join(cells))
    found = set()
    for path in ROOT.glob("cfrcf/**/*.py*"):
        part = Path(path.relative_to(ROOT).parts[1]).stem
        if path.suffix in (".py", ".pyi") and not part.startswith("__"):
            found.add(part)
            later = set(imported_parts(path)) - set(order[: order.index(part)])
            assert not later, path
    assert found == set(order)
