"""Usage: layers.py [ROOT]. Prints each include or import that points the wrong way."""

import ast
import posixpath
import re
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

# A folder of headers includes only itself and the folders before it.
LAYERS = "core kernels distance neighbors stats hierarchy partition categorical som vq".split()
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')

# From each file to the files that it names.
Graph = dict[str, set[str]]


def shortest_circle(graph: Graph, start: str) -> list[str] | None:
    paths, seen = deque([[start]]), set()
    while paths:
        path = paths.popleft()
        targets = graph.get(path[-1], set())
        if start in targets:
            return path
        paths.extend([*path, target] for target in sorted(targets - seen))
        seen |= targets
    return None


def circles(graph: Graph) -> Iterator[str]:
    """A shortest circle through each file that is on one, unless an earlier circle shows it."""
    shown: set[str] = set()
    for start in sorted(graph):
        if start not in shown and (circle := shortest_circle(graph, start)):
            shown.update(circle)
            yield " -> ".join([*circle, start])


def includes(root: Path, header: str) -> Iterator[tuple[int, str]]:
    """Line numbers and included files. covey's own are named from the root, however written."""
    for number, line in enumerate((root / header).read_text("utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(header), match[1]))
            yield number, beside if '"' in match[0] and (root / beside).is_file() else match[1]


def folder_of(header: str) -> str | None:
    parts = header.split("/")
    return parts[1] if len(parts) > 2 else None


def broken_rule(header: str, target: str) -> str | None:
    folder = folder_of(header)
    if target.startswith("xsimd/") and folder != "kernels":
        return "only kernels/ may include xsimd"
    if folder in LAYERS and target.startswith("covey/"):
        allowed = LAYERS[: LAYERS.index(folder) + 1]
        if folder_of(target) not in allowed:
            return f"{folder}/ may include only {', '.join(allowed)}"
    return None


def header_faults(root: Path) -> Iterator[str]:
    graph: Graph = {}
    for path in sorted(root.glob("covey/**/*.hpp")):
        header = path.relative_to(root).as_posix()
        if folder_of(header) not in [None, *LAYERS]:
            yield f"{header}: its folder is not among the layers"
        graph[header] = set()
        for number, target in includes(root, header):
            graph[header].add(target)
            if rule := broken_rule(header, target):
                yield f"{header}:{number}: includes {target}, but {rule}"
    if not graph:
        yield f"no headers in {root}"
    yield from (f"include circle: {circle}" for circle in circles(graph))


def imports(path: Path, package: list[str], modules: set[str]) -> Iterator[str]:
    """Every module that the file imports, in functions and for type checking too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package[: len(package) - node.level + 1] if node.level else []
            source = ".".join([*anchor, node.module] if node.module else anchor)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                yield submodule if submodule in modules else source


def module_faults(root: Path) -> Iterator[str]:
    # A stub stands for a compiled module, and gives way to a source file of the same name.
    paths = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in [*root.glob("covey/**/*.pyi"), *root.glob("covey/**/*.py")]
    }
    graph = {
        name: set(imports(path, list(path.parent.relative_to(root).parts), set(paths)))
        for name, path in paths.items()
    }
    if not graph:
        yield f"no modules in {root}"
    yield from (f"import circle: {circle}" for circle in circles(graph))


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    faults = [*header_faults(root / "cpp" / "include"), *module_faults(root / "python")]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
