"""Pinned sources, with folders that stand in for mirrors. Nothing here uses the network."""

import dataclasses
import hashlib
import io
import lzma
import re
import tarfile

import pytest

from chcore_tools.base import paths
from chcore_tools.base.errors import ToolError
from chcore_tools.setup import apt, libraries, manifest
from chcore_tools.setup.manifest import Pinned, Source

POOL = "pool/main/t/toy"


def archive(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:xz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text))
    return data.getvalue()


def pin(name, data):
    return Pinned(hashlib.sha256(data).hexdigest(), name)


def patch(old, new):
    return f"--- a/src/toy.c\n+++ b/src/toy.c\n@@ -1 +1 @@\n-{old}\n+{new}\n".encode()


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def text_of(source):
    return (libraries.tree(source) / "src" / "toy.c").read_text().strip()


TARBALL = archive({"toy-1.0/src/toy.c": b"plain\n"})
OTHER = archive({"toy-1.0/src/toy.c": b"tampered\n"})
FIX = patch("plain", "fixed")
TOY = Source("Toy", "1.0", pin("toy_1.0.orig.tar.xz", TARBALL), "src/toy.c", "COPYING", "tests")
FIXED = dataclasses.replace(TOY, packaging="toy_1.0-1.debian.tar.xz", fixes=(pin("cve", FIX),))


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """The machine's own. It starts with the tarball."""
    monkeypatch.setattr(paths, "DEPS", tmp_path / "deps")
    monkeypatch.setattr(libraries, "PATCHES", tmp_path / "patches")
    monkeypatch.delenv("CHCORE_MIRROR", raising=False)
    folder = tmp_path / "mirror"
    monkeypatch.setattr(apt, "entries", lambda: [apt.Entry(f"copy:{folder}/", "stable")])
    put(folder / POOL / TOY.tarball.name, TARBALL)
    return folder


def test_a_source_comes_from_the_machines_mirror_and_then_from_the_cache(mirror):
    assert text_of(TOY) == "plain"
    (mirror / POOL / TOY.tarball.name).unlink()
    put(libraries.PATCHES / "toy" / "ours.patch", patch("plain", "ours"))
    assert text_of(TOY) == "ours"


def test_a_damaged_file_in_the_cache_is_fetched_again():
    put(paths.DEPS / "downloads" / TOY.tarball.name, OTHER)
    assert text_of(TOY) == "plain"


def test_a_file_with_another_sum_is_refused_or_passed_over(mirror, tmp_path):
    put(mirror / POOL / TOY.tarball.name, OTHER)
    with pytest.raises(ToolError, match=f"{pin('', OTHER).sha256}, not .*{TOY.tarball.sha256}"):
        libraries.tree(TOY)
    makers = put(tmp_path / "toy-1.0.tar.xz", TARBALL).as_uri()
    assert text_of(dataclasses.replace(TOY, makers=makers)) == "plain"


@pytest.mark.parametrize("form", ["{}", "file://{}/", " {}/\n"])
def test_a_host_without_a_mirror_is_told_to_name_one(mirror, monkeypatch, form):
    monkeypatch.setattr(apt, "entries", list)
    with pytest.raises(ToolError, match=r"no Debian mirror; CHCORE_MIRROR .* CHCORE_TOY_SOURCE"):
        libraries.tree(TOY)
    monkeypatch.setenv("CHCORE_MIRROR", form.format(mirror))
    assert text_of(TOY) == "plain"


def test_a_failed_fetch_gives_the_cause_at_each_place(mirror, monkeypatch):
    (mirror / POOL / TOY.tarball.name).unlink()
    monkeypatch.setenv("CHCORE_MIRROR", str(mirror / "absent"))
    with pytest.raises(ToolError, match=r"absent/pool.*No such file.*; copy:.*Failed to"):
        libraries.tree(TOY)


def test_debians_fixes_are_applied_before_our_patches(mirror):
    put(mirror / POOL / FIXED.packaging, archive({"debian/patches/cve": FIX}))
    put(libraries.PATCHES / "toy" / "ours.patch", patch("fixed", "ours"))
    assert text_of(FIXED) == "ours"


def test_fixes_are_found_in_a_later_archive_if_their_sums_hold(mirror):
    later = "toy_1.0-1+deb13u1.debian.tar.xz"
    put(mirror / "dists/trixie/main/source/Sources.xz", lzma.compress(f" 0f 9 {later}\n".encode()))
    put(mirror / POOL / later, archive({"debian/patches/cve": patch("plain", "tampered")}))
    with pytest.raises(ToolError, match="cve has the SHA-256"):
        libraries.tree(FIXED)
    put(mirror / POOL / later, archive({"debian/patches/cve": FIX}))
    assert text_of(FIXED) == "fixed"


def test_a_local_folder_or_tarball_replaces_the_download(tmp_path, monkeypatch):
    file = put(tmp_path / "mine" / "src" / "toy.c", b"mine\n")
    monkeypatch.setenv("CHCORE_TOY_SOURCE", str(tmp_path / "mine"))
    assert libraries.tree(TOY) == tmp_path / "mine"

    put(libraries.PATCHES / "toy" / "ours.patch", patch("mine", "ours"))
    assert (text_of(TOY), file.read_text()) == ("ours", "mine\n")
    put(file.with_name("new.c"), b"")
    assert (libraries.tree(TOY) / "src" / "new.c").exists()

    monkeypatch.setenv("CHCORE_TOY_SOURCE", str(put(tmp_path / "other.tar.xz", OTHER)))
    with pytest.raises(ToolError, match=r"ours\.patch does not apply .* Toy 1\.0"):
        libraries.tree(TOY)
    (libraries.PATCHES / "toy" / "ours.patch").unlink()
    assert text_of(TOY) == "tampered"


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "does not exist"), ("src", "has no src/toy.c"), ("src/toy.c", "tar failed")],
)
def test_a_wrong_local_source_is_refused(tmp_path, monkeypatch, name, message):
    put(tmp_path / "mine" / "src" / "toy.c", b"mine\n")
    monkeypatch.setenv("CHCORE_TOY_SOURCE", str(tmp_path / "mine" / name))
    with pytest.raises(ToolError, match=message):
        libraries.tree(TOY)


def test_a_local_copy_is_not_given_the_pinned_version(monkeypatch):
    monkeypatch.setenv("CHCORE_LUA_SOURCE", "mine")
    assert "Lua (a local copy)" in libraries.versions()


def test_a_source_for_first_use_is_no_part_of_the_build(monkeypatch):
    monkeypatch.setattr(libraries, "tree", lambda source: source.title)
    monkeypatch.setattr(libraries, "_RECIPES", {})
    fetched = libraries.ensure().values()
    assert "Lua" in fetched and "Bochs" not in fetched
    assert "Bochs" not in libraries.versions()
    assert libraries.tree_of("bochs") == "Bochs"


def test_the_manifest_pins_each_source_by_version_and_sum():
    sources = manifest.read()
    assert {"newlib", "lwip", "zydis", "zycore", "sqlite", "lua"} <= {s.name for s in sources}
    for source in sources:
        assert f"_{source.version}" in source.tarball.name
        for file in (source.tarball, *source.fixes):
            assert re.fullmatch("[0-9a-f]{64}", file.sha256)


def test_the_manifest_as_windows_saves_it_and_with_a_field_missing(tmp_path):
    text = manifest.PATH.read_text()
    saved = put(tmp_path / "sources.ini", text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert manifest.read(saved) == manifest.read()
    saved.write_text(text.replace("sha256 =", "sum =", 1))
    with pytest.raises(ToolError, match=r"\[newlib\] lacks the field 'sha256'"):
        manifest.read(saved)
    saved.write_text(text.replace("on first use = yes", "on first use = later"))
    with pytest.raises(ToolError, match="'on first use' must be yes or no"):
        manifest.read(saved)


def test_a_manifest_in_another_encoding_is_named(tmp_path):
    (tmp_path / "sources.ini").write_text(manifest.PATH.read_text(), encoding="utf-16")
    with pytest.raises(ToolError, match=r"sources\.ini is not UTF-8 text"):
        manifest.read(tmp_path / "sources.ini")
