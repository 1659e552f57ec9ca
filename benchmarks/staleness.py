"""How well anchors tell changed functions from unchanged ones, over a year of real releases, and how fast.

Needs pip, npm and node. Other releases can be named: `staleness.py pypi:flask:2.3.2:3.0.3 npm:koa:2.14.2:2.15.3`.
"""

from __future__ import annotations

import ast
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import ast_grep_py

from kb_recall import git
from kb_recall.anchors.checker import Checker
from kb_recall.anchors.fingerprints import fingerprint
from kb_recall.anchors.worktree import Worktree

RELEASES = (
    "pypi:click:8.1.7:8.2.0",
    "pypi:flask:2.2.2:3.0.0",
    "pypi:rich:13.3.1:13.7.1",
    "pypi:django:4.1:4.2.4",
    "npm:eslint:9.0.0:9.24.0",
)
TIMED_ANCHORS = 5000
ACORN_JUDGE = """
const acorn = require("acorn"), fs = require("fs"), found = {};
const layout = new Set(["start", "end", "raw"]);
const dump = node => JSON.stringify(node, (key, value) => {
  if (value?.type === "Property" && !value.computed) return { ...value, key: value.key.name ?? value.key.value };
  return layout.has(key) ? undefined : typeof value === "bigint" ? `${value}n` : value;
});
for (const path of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const add = (name, node) => (found[`${path}::${name}`] ??= []).push(dump(node));
  const text = fs.readFileSync(`${process.argv[1]}/${path}`, "utf8");
  const options = { ecmaVersion: "latest", allowReturnOutsideFunction: true, allowImportExportEverywhere: true };
  for (const statement of acorn.parse(text, options).body) {
    const node = statement.declaration ?? statement;
    if (node.type === "FunctionDeclaration" && node.id) add(node.id.name, statement);
    for (const each of node.declarations ?? [])
      if (/Function/.test(each.init?.type)) add(each.id.name, [node.kind, each]);
    if (node.type === "ClassDeclaration" && node.id)
      for (const each of node.body.body)
        if (each.type === "MethodDefinition" && !each.computed) add(`${node.id.name}.${each.key.name}`, each);
  }
}
console.log(JSON.stringify(found));
"""
Functions = dict[str, list[str]]  # by anchor, the judge's dump of each definition


def run(folder: Path, *command: str, stdin: str = "") -> str:
    program = shutil.which(command[0]) or command[0]
    return subprocess.run(
        [program, *command[1:]], cwd=folder, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def download(registry: str, package: str, version: str, folder: Path) -> Path:
    folder.mkdir()
    if registry == "pypi":
        run(folder, "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", f"{package}=={version}")
    else:
        run(folder, "npm", "pack", "--silent", f"{package}@{version}")
    shutil.unpack_archive(next(folder.iterdir()), folder / "files", "zip" if registry == "pypi" else "gztar")
    return folder / "files"


def python_definitions(node: ast.AST, scope: str = "") -> Iterator[tuple[str, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield scope + child.name, ast.dump(child)
        named = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        yield from python_definitions(child, f"{scope}{child.name}." if named else scope)


def functions_in(root: Path, registry: str, tools: Path) -> Functions:
    if registry == "npm":
        run(tools, "npm", "install", "--silent", "--prefix", ".", "acorn@8")
        paths = [path.relative_to(root).as_posix() for path in sorted(root.rglob("*.js")) if path.is_file()]
        return json.loads(run(tools, "node", "-e", ACORN_JUDGE, str(root), stdin=json.dumps(paths)))
    found: Functions = {}
    for path in sorted(root.rglob("*.py")):
        for name, dump in python_definitions(ast.parse(path.read_bytes())):
            found.setdefault(f"{path.relative_to(root).as_posix()}::{name}", []).append(dump)
    return found


def commit(project: Path, release: Path) -> str:
    """Make the project's files those of `release`."""
    for each in project.iterdir():
        if each.name != ".git":
            shutil.rmtree(each) if each.is_dir() else each.unlink()
    shutil.copytree(release, project, dirs_exist_ok=True)
    git.run(str(project), "add", "--all", "--force", timeout=120)
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false")
    git.run(str(project), *identity, "commit", "--quiet", "--no-verify", "--message=Release", timeout=120)
    return git.run(str(project), "rev-parse", "HEAD")


def timed(project: Path, cache: Path, anchors: dict[str, dict[str, str | int]]) -> tuple[float, Counter[str]]:
    """The seconds that a check takes, and how often each text was parsed."""
    with mock.patch.object(ast_grep_py, "SgRoot", wraps=ast_grep_py.SgRoot) as parser:
        start = time.perf_counter()
        with Checker(Worktree(str(project)), str(cache)) as checker:
            for spelling, saved in anchors.items():
                checker.check(spelling, saved)
        return time.perf_counter() - start, Counter(call.args[0] for call in parser.call_args_list)


def speed(label: str, project: Path, anchors: dict[str, dict[str, str | int]]) -> str:
    chosen = dict(list(anchors.items())[:TIMED_ANCHORS])
    with tempfile.TemporaryDirectory() as folder:
        (first, parsed), *repeats = (timed(project, Path(folder, "cache"), chosen) for _ in range(4))
    repeat = sorted(seconds for seconds, _ in repeats)[1]
    return f"| {label} | {first:.2f} s | {repeat:.3f} s | {repeat / first:.3f} | {max(parsed.values(), default=0)} |"


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def measure(release: str, folder: Path) -> tuple[str, list[str]]:
    """A row on accuracy and, for a package with enough functions, rows on speed."""
    registry, package, *versions = release.split(":")
    old, new = (download(registry, package, version, folder / version) for version in versions)
    before, after = functions_in(old, registry, folder), functions_in(new, registry, folder)
    project = folder / "project"
    git.run(str(folder), "init", "--quiet", str(project))
    head = commit(project, old)
    anchors = {spelling: fingerprint(str(project), spelling, "").fingerprint | {"commit": head} for spelling in before}
    large = len(anchors) >= TIMED_ANCHORS
    # Files that are byte for byte as they were saved need no parsing, so there the first run is nearly a repeat.
    speeds = [speed(f"{package}, as saved", project, anchors)] if large else []
    commit(project, new)
    speeds += [speed(f"{package}, a year later", project, anchors)] if large else []

    with Checker(Worktree(str(project)), str(folder / "cache")) as checker:
        flagged = {spelling for spelling, saved in anchors.items() if checker.check(spelling, saved).state != "current"}
    changed = {spelling for spelling in before if before[spelling] != after.get(spelling)}
    for spelling in sorted(flagged ^ changed):
        print("missed" if spelling in changed else "false alarm", spelling, file=sys.stderr)
    caught, alarms = (
        share(len(flagged & changed), len(changed)),
        share(len(flagged - changed), len(before) - len(changed)),
    )
    return f"| {package} {' to '.join(versions)} | {caught} | {alarms} |", speeds


def main() -> None:
    print("| Releases | Changed or removed, flagged (target 98%) | Unchanged, flagged (target 2%) |\n|---|---|---|")
    speeds = []
    for release in sys.argv[1:] or RELEASES:
        with tempfile.TemporaryDirectory() as folder:
            accuracy, rows = measure(release, Path(folder))
        print(accuracy, flush=True)
        speeds += rows
    if speeds:
        print(f"\n| {TIMED_ANCHORS:,} anchors | First | Repeat | Ratio (target 0.1) | Most parses of one text |")
        print("|---|---|---|---|---|", *speeds, sep="\n")


if __name__ == "__main__":
    main()
