"""Install a bare Debian in a folder, clone the last commit into it, and build and test it there.

That Debian has make and nothing else of what ChCore needs, so a missing step of set-up shows. It
takes this machine's mirror, certificates and proxies. This command needs root.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..base import paths, process
from ..base.arguments import Parser
from ..base.errors import ToolError, say
from ..setup import cache, download, packages

_SUITES = {"12": "bookworm", "13": "trixie"}
_CHECKOUT = "root/chcore"
_MARK = ".chcore-chroot"

# How this machine reaches its mirrors.
_NETWORK_FILES = ("etc/hosts", "etc/resolv.conf", "etc/pip.conf", "usr/local/share/ca-certificates")
_NETWORK_VARIABLES = r"(?i)(https?|no)_proxy|PIP_(INDEX_URL|TRUSTED_HOST)|CHCORE_MIRROR"

# The mounts and the processes are in namespaces of their own, so none outlives the command.
_ENTER = """\
mount --bind "$0" "$0" && mount -t proc proc "$0/proc" &&
mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" && chroot "$0" "$@"
"""


def _install(release: str, root: Path) -> None:
    say(f"installing Debian {release} in {root}")
    bootstrap = [packages.find("debootstrap"), "--variant=minbase", "--include=make"]
    cache.step("installing Debian", [*bootstrap, _SUITES[release], root, download.mirror()], root)
    for name in _NETWORK_FILES:
        ours, theirs = Path("/", name), root / name
        if ours.is_dir():
            shutil.copytree(ours, theirs, dirs_exist_ok=True)
        elif ours.is_file():
            theirs.unlink(missing_ok=True)  # it may be a link that leads out of the folder
            shutil.copyfile(ours, theirs)
    settings = process.output(["apt-config", "dump", "Acquire"]).splitlines(keepends=True)
    wanted = [line for line in settings if re.match(r"Acquire::(https?::|Check-)", line)]
    (root / "etc/apt/apt.conf.d/host").write_text("".join(wanted))
    process.output(["git", "init", root / _CHECKOUT])
    (root / _MARK).touch()


def _run(root: Path, commands: str) -> int:
    git = ["git", "-C", str(root / _CHECKOUT)]
    process.output([*git, "fetch", paths.ROOT, "HEAD"])
    process.output([*git, "checkout", "--force", "FETCH_HEAD"])
    env = {k: v for k, v in os.environ.items() if re.fullmatch(_NETWORK_VARIABLES, k)}
    env |= {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", "LANG": "C.UTF-8"}
    isolate = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", _ENTER]
    return subprocess.run(
        [*isolate, root, "sh", "-c", f"cd /{_CHECKOUT} && {commands}"],
        env=env,
        stdin=subprocess.DEVNULL,
        check=False,
        preexec_fn=process.dying_with_parent(),
    ).returncode


def main(argv: list[str]) -> int:
    parser = Parser("chroot", __doc__, "13", "13 --keep /var/tmp/trixie -c 'make test-quick'")
    add = parser.add_argument
    add("release", choices=_SUITES, help="Debian's")
    add("-c", dest="commands", default="make run && make test", help="default: %(default)s")
    add("--keep", type=Path, metavar="FOLDER", help="install it there, or use it again")
    options = parser.parse_args(argv)

    if os.geteuid() != 0:
        raise ToolError("only root can make a chroot; run this with sudo")
    packages.ensure(["chroot", "git"])
    if not options.keep:
        with tempfile.TemporaryDirectory(prefix="chcore-chroot-", dir="/var/tmp") as folder:
            Path(folder).chmod(0o755)
            _install(options.release, Path(folder))
            return _run(Path(folder), options.commands)
    root = options.keep.resolve()
    if not (root / _MARK).exists():
        root.mkdir(parents=True, exist_ok=True)
        if any(root.iterdir()):
            raise ToolError(f"{root} holds something else; name an empty folder")
        _install(options.release, root)
    found = (root / "etc/debian_version").read_text().partition(".")[0]
    if found != options.release:
        raise ToolError(f"{root} holds Debian {found}; name another folder")
    return _run(root, options.commands)
