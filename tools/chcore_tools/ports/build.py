"""Builds a port in two steps, each of which is kept among the third-party things.

The first runs the recipe, and is repeated when the recipe, the source or a header changes. The
second links the programs, so any other change to the C library costs only that.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from ..base import paths, process, target
from ..base.errors import ToolError, say
from ..setup import builder, cache
from . import compiler, inputs, probes
from .recipe import Recipe, find

_FILES = "files"  # the folder of a port that is copied into the guest
# The user's own are meant for programs of this host.
_UNSET = ("CFLAGS", "CPPFLAGS", "LDFLAGS", "LIBS", "CPP", "CONFIG_SITE", probes.VARIABLE)
_RAN_ON_HOST = (
    "A program crashed, as one for ChCore does on the host: build the tools that the build itself "
    "runs with the host's compiler, as in `make CC_FOR_BUILD=gcc`"
)


def _run(what: str, script: str, work: Path, variables: dict[str, str]) -> None:
    command = ["env", *(f"--unset={name}" for name in _UNSET)]
    command += [f"{name}={value}" for name, value in variables.items()]
    try:
        cache.step(what, [*command, "sh", "-ec", script], work / "source")
    except ToolError as error:
        log = re.search(r"log is (.*)\)$", str(error))
        if log and "Segmentation fault" in Path(log[1]).read_text():
            raise ToolError(f"{error}. {_RAN_ON_HOST}") from None
        raise


def _run_recipe(recipe: Recipe, system: str, work: Path) -> None:
    variables = {
        "PATH": f"{work / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "CC": compiler.NAME,
        "HOST": compiler.machine(system),
        "JOBS": str(len(os.sched_getaffinity(0))),
        "GIT_CEILING_DIRECTORIES": str(work),  # or a build would report our commit as its own
        "PKG_CONFIG": "false",  # it knows only the host's libraries
        **recipe.variables[system],
    }
    what = f"configuring {recipe.name}"
    if recipe.configure and system == "chcore":
        with probes.guest() as guest:
            _run(what, recipe.configure, work, {**variables, probes.VARIABLE: str(guest)})
    elif recipe.configure:
        _run(what, recipe.configure, work, variables)
    _run(f"compiling {recipe.name}", recipe.build, work, variables)


def _compiled(recipe: Recipe, system: str, newlib: Path, above: tuple[Path, ...] = ()) -> Path:
    """The source's copy, after the recipe has run in it."""
    if recipe.folder in above:
        raise ToolError(f"the port {recipe.name} needs itself")
    needs = (find(name, recipe.folder.parent) for name in recipe.needs)
    trees = {need.name: _compiled(need, system, newlib, (*above, recipe.folder)) for need in needs}
    source, is_pinned = recipe.source()
    own = [path for path in recipe.folder.iterdir() if path.name not in (_FILES, "source")]

    def make(work: Path) -> None:
        say(f"building {recipe.name} for {'ChCore' if system == 'chcore' else 'Linux'} (once)")
        shutil.copytree(source, work / "source", True, shutil.ignore_patterns(".git"))
        # Recipes use relative paths, since few builds can bear a space in one.
        (work / "port").symlink_to(recipe.folder)
        (work / "needs").mkdir()
        (work / "root" / "bin").mkdir(parents=True)
        for name, tree in trees.items():
            (work / "needs" / name).symlink_to(tree)
        compiler.write(work / "bin", system, newlib)
        _run_recipe(recipe, system, work)

    key = [
        str(paths.DEPS),
        process.output([target.COMPILER, "--version"]),
        compiler.TEMPLATE.read_text(),
        inputs.contents((file for path in own for file in (path, *path.rglob("*"))), recipe.folder),
        str(source) if is_pinned else inputs.contents(source.rglob("*"), source),
        *map(str, trees.values()),
    ]
    if system == "chcore":
        key += [*target.ABI_FLAGS, inputs.headers(newlib, with_ours=not is_pinned)]
    return cache.entry(f"{recipe.name}-{system}-objects", repr(key), make) / "source"


def ensure(recipe: Recipe, system: str = "chcore") -> Path:
    """A folder that holds what the port adds to the root of the guest's files."""
    newlib = builder.build(["sysroot", "find-uses"], ["compile", "ports"])["CHCORE_NEWLIB_PREFIX"]
    tree = _compiled(recipe, system, newlib)
    files = recipe.folder / _FILES

    def make(folder: Path) -> None:
        for origin in filter(Path.is_dir, (tree.with_name("root"), files)):
            shutil.copytree(origin, folder / "root", copy_function=shutil.copy, dirs_exist_ok=True)
        # A read-only SDK has read-only folders.
        for path in (folder / "root", *(folder / "root").rglob("*")):
            if path.is_dir():
                path.chmod(0o755)
        (folder / "root" / "bin").mkdir(parents=True, exist_ok=True)
        for name, built in recipe.programs.items():
            compiler.link_again(tree / built, folder / "root" / "bin" / name, system)

    key = [str(tree), inputs.contents(files.rglob("*"), files)]
    if system == "chcore":
        key += [*target.LINK_FLAGS, inputs.c_library()]
    return cache.entry(f"{recipe.name}-{system}", repr(key), make) / "root"
