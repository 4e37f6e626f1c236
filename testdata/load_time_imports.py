"""Print "FROM TO" for each import made at load time below the current folder, as Python's ast sees it."""

import ast
from pathlib import Path

NOT_AT_LOAD = {"TYPE_CHECKING", "typing.TYPE_CHECKING", "MYPY", "False", "__name__ == '__main__'"}


def statements(node):
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        yield node
    elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        skipped = isinstance(node, ast.If) and ast.unparse(node.test) in NOT_AT_LOAD
        for child in node.orelse if skipped else ast.iter_child_nodes(node):
            yield from statements(child)


def module(place):
    return next((file for file in (place / "__init__.py", Path(f"{place}.py")) if file.is_file()), None)


def places(file, node):
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield Path(*alias.name.split("."))
        else:
            root = file.parents[node.level - 1] if node.level else Path()
            place = root.joinpath(*(node.module or "").split("."))
            yield place / alias.name if module(place / alias.name) else place


for file in Path().rglob("*.py"):
    for node in statements(ast.parse(file.read_bytes())):
        for place in filter(module, places(file, node)):
            entered = [module(parent) for parent in place.parents if parent not in file.parents]
            for target in {module(place), *entered} - {None, file}:
                print(file.as_posix(), target.as_posix())
