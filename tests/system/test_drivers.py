"""The kernel's device calls, virtio-blk and `--disk`, and tcpip on a hostile wire."""

import struct
import subprocess

import pytest

from harness import BUILD, ROOT, Console, case_names, chcore, guest_cases, parse_cases, run
from harness.host import run_arguments

GUEST = BUILD / "tests" / "guest"
BLOCK, BLOCKS = 4096, 1024
ONLY_THE_DRIVER = {"/etc/system.conf": "virtio-blk kernel,pci=1af4:1042\n"}
WITH_A_CABLE = {
    "/etc/system.conf": "loopback kernel\ntcpip kernel\nsocket kernel\nhttpd user\nvirtio-net user",
    "/bin/virtio-net": GUEST / "net_wire_device",
}

test_device_calls = guest_cases("device_calls", add={"/bin/procmgr": GUEST / "device_calls"})
test_hostile_wire = guest_cases("net_wire", add=WITH_A_CABLE, options=["--icount"])


def block_of(number):
    return struct.pack("<I", number) * (BLOCK // 4)


@pytest.fixture
def image(tmp_path):
    path = tmp_path / "odd: name, with é.img"
    path.write_bytes(b"".join(map(block_of, range(BLOCKS))) + bytes(512))
    return path


@pytest.mark.parametrize(
    "machine",
    [[], ["--firmware", "uefi"], ["--memory", "5G", "--cpus", "2"], ["--icount"]],
    ids=["bios", "uefi", "large", "icount"],
)
def test_disk_driver(image, machine):
    options = ["--disk", image, *machine]
    result = run("disk_driver", programs=["disk_driver"], add=ONLY_THE_DRIVER, options=options)
    expected = case_names(ROOT / "tests" / "guest" / "disk_driver")
    assert parse_cases(result.check().stdout) == dict.fromkeys(expected)
    data = image.read_bytes()
    for number, salt in {99: 0, 100: 5000, 101: 5000, 102: 5000, 103: 0, 200: 5000}.items():
        assert data[number * BLOCK : (number + 1) * BLOCK] == block_of(number + salt)


def test_a_flush_is_the_hosts_fdatasync_and_its_failure_is_reported(image, tmp_path):
    library = tmp_path / "failing.so"
    source = "#include <errno.h>\nint fdatasync(int fd) { errno = EIO; return -1; }"
    compiler = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    with run_arguments(ONLY_THE_DRIVER, ["disk_driver"], ["--disk", image]) as arguments:
        result = chcore(*arguments, "-c", "disk_driver --flushes", env={"LD_PRELOAD": library})
    assert result.check().lines == ["Success", "Input/output error", "Input/output error"]


def test_without_its_device_a_driver_is_not_started():
    result = run("ps --json; virtio-net; virtio-blk")
    assert not [process for process in result.json() if "virtio" in process["name"]]
    assert result.status == 1
    assert "virtio-net: no device" in result.stdout
    assert "virtio-blk: no device" in result.stdout


def refusal(*options):
    result = chcore("run", "--accel", "tcg", "--timeout", 30, "-c", "true", *options)
    assert result.status != 0, result
    (line,) = result.stderr.splitlines()
    return line


def test_an_unusable_image_is_one_line(tmp_path):
    (tmp_path / "empty").touch()
    assert "no such image" in refusal("--disk", tmp_path / "missing")
    assert not (tmp_path / "missing").exists()
    assert "empty;" in refusal("--disk", tmp_path / "empty")
    assert "Is a directory" in refusal("--disk", tmp_path)


def test_an_image_serves_one_run_at_a_time(image):
    with Console(add=ONLY_THE_DRIVER, options=["--disk", image]) as console:
        assert "in use" in refusal("--disk", image)
        assert "no device" in console.command("virtio-blk")
    run("true", options=["--disk", image]).check()


def test_a_back_end_without_virtio_says_so(image):
    assert "--disk does not work with --accel bochs" in refusal("--disk", image, "--accel", "bochs")
