"""Install every package, and fetch every source, that building, running, testing and
linting need. The other commands do their own share of this unasked; after this one, none of
them needs the network or sudo.
"""

from __future__ import annotations

from ..base.arguments import Parser
from ..setup import bochs, builder, libraries, linux, manifest, packages, python_env


def main(argv: list[str]) -> int:
    Parser("setup", __doc__, "").parse_args(argv)
    for name, path in builder.set_up(packages.GROUPS).items():
        print(f"{name}={path}")
    for source in manifest.read():
        if source.on_first_use:
            print(f"{source.variable}={libraries.tree(source)}")
    print(f"CHCORE_BOCHS={bochs.ensure()}")
    print(f"CHCORE_LINUX={linux.ensure().kernel}")
    python_env.ensure("plots")
    return 0
