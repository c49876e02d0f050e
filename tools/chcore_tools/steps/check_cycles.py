"""Fail if folders of a built tree depend on each other in a cycle."""

from __future__ import annotations

from pathlib import Path

from ..base import paths
from ..base.arguments import Parser
from ..lint import compiled, cycles, project, uses


def main(argv: list[str]) -> int:
    parser = Parser("check-cycles", __doc__, "", "--between kernel/mm kernel/arch")
    parser.add_argument("--root", type=Path, default=paths.ROOT)
    parser.add_argument("--build", type=Path, default=paths.BUILD)
    parser.add_argument(
        "--between", nargs=2, metavar="FOLDER", help="list every use of the second by the first"
    )
    options = parser.parse_args(argv)
    root, build = options.root.resolve(), options.build.resolve()

    files = set(project.files(root, build))
    units = [unit for unit in compiled.units(build) if unit.source in files]
    programs = compiled.programs(build)

    def uses_in(chosen: list[compiled.Unit]) -> set[uses.Use]:
        return {*uses.includes(chosen, files), *uses.symbols(chosen, programs, root)}

    # A test may compile the product against stand-ins of its own. That is the test's choice, and
    # only what the product's own targets take from the tests is a use of them.
    tests = root / "tests"
    found = {*uses.imports(files), *uses_in([u for u in units if not u.is_for_a_test(build)])}
    found |= {u for u in uses_in(units) if tests in u.user.parents or tests not in u.used.parents}

    def describe(use: uses.Use) -> str:
        return f"{use.user.relative_to(root)} {use.how} {use.used.relative_to(root)}"

    if options.between:
        user, used = (root / folder for folder in options.between)
        if not user.is_dir() or not used.is_dir():
            parser.error("--between takes two folders, by their paths from the top of the tree")
        for use in sorted(found):
            if user in use.user.parents and used in use.used.parents:
                print(describe(use))
        return 0
    status = 0
    for cycle in cycles.find(found):
        names = [f"{folder.relative_to(root)}/" for folder, _ in cycle]
        print("cycle:", " -> ".join([*names, names[0]]))
        for _, use in cycle:
            print("   ", describe(use))
        status = 1
    return status
