"""`chcore eval` without its measurements: plans, goals, reports and the manual."""

import base64
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from fnmatch import fnmatch

import pytest

from chcore_tools.base.errors import ToolError
from chcore_tools.evaluation import (
    conditions,
    designs,
    goals,
    linux_peer,
    manual,
    plan,
    report,
    result,
    runner,
    summary,
)
from chcore_tools.profiler import counts
from chcore_tools.profiler.counts import Region
from chcore_tools.setup import builder
from harness import ROOT, chcore


def row(bench, case, median, **more):
    events = {"wrpkru": 0, "cr3_writes": 0, "ring_crossings": 0}
    figures = {"median": median, "spread": 1, "unit": "instructions", "raw": [median]}
    return {"bench": bench, "case": case, **figures, **events, **more}


def made_up():
    rows = [
        row("gate", "gate", 90, unit="cycles", ratio=1.5),
        row("gate", "gate-lean", 85, unit="cycles", ratio=1.451),
        row("ipc", "kernel-kernel", 80.3),
        row("ipc", "user-user", 300),
        row("ipc", "shared-shared", 81),
        row("ipc", "direct-direct", 40),
        row("ipc", "linux-pipe", 9000),
        row("ipc-intel", "user-user", 76, vmfunc=2),
        row("ipc-intel", "shared-shared", 72),
        row("emulators", "user-user", 303),
        row("domains", "switch-15", 40),
        row("migrate", "out-128m", 3000),
        row("start", "rewrite-1m", 50e6 + 1),
        row("lock", "keepalive-kernel", 9000, locked=499),
        row("apps", "nginx-kernel", 50),
        row("apps", "nginx-linux", 100),
        row("http", "echo-50-kernel", 100),
        row("http", "echo-500-kernel", 121),
        row("sqlite", "insert-linux-tmpfs", 4321),
    ]
    for write, median in (("insert", 1000), ("update", 1000), ("delete", 2001)):
        rows.append(row("sqlite", f"{write}-kernel", median, wrpkru=2))
        rows += [row("sqlite", f"{write}-{other}", 2000) for other in ("direct", "linux-ext4")]
    for place, median in (("kernel", 100), ("user", 150), ("linux", 300)):
        rows += [row("http", f"{mode}-{place}", median) for mode in ("keepalive", "close")]
    return result.Result("instructions", {"Commit": "<abc>"}, rows)


def whole():
    found = made_up()
    found.rows.extend(row(*case, 7) for case in designs.cases() if not found.find(*case))
    return found


@pytest.mark.parametrize(
    ("goal", "verdict"),
    [
        ("`gate` on the host, cycles over a WRPKRU pair's", "met"),
        ("`gate-lean` on the host, cycles over a WRPKRU pair's", "missed"),
        ("`kernel-kernel`", "missed"),
        ("`user-kernel`", "not measured"),
        ("HTTP `keepalive-kernel`", "met"),
        ("HTTP `keepalive-kernel`, over Linux", "met"),
        ("HTTP `close-kernel`, over Linux", "missed"),
        ("HTTP `keepalive-kernel`, under the kernel's lock", "met"),
        ("TCP echo among 500 connections, over 50", "missed"),
        ("`nginx-kernel`, over Linux", "met"),
        ("Starting a program, `rewrite-1m`", "missed"),
        ("SQLite, the worst write in `kernel`, over Linux on ext4", "missed"),
        ("SQLite, the worst case in `kernel`, over `user`", "not measured"),
    ],
)
def test_verdicts(goal, verdict):
    assert [found.verdict for found in goals.measured(made_up()) if found.what == goal] == [verdict]


def test_cycles_neither_meet_a_goal_in_instructions_nor_get_an_estimate():
    timed = result.Result("cycles", rows=[row("ipc", "kernel-kernel", 50, unit="cycles")])
    assert {goal.verdict for goal in goals.measured(timed)} == {"not measured"}
    assert result.estimate(timed.rows[0]) is None


def first_row(found, section):
    table = summary.sections(found)[section].table
    return dict(zip(table.header, table.rows[0]))


def test_each_design_gets_its_own_case_and_estimates_have_their_own_tables():
    assert first_row(made_up(), "designs") == {
        "Instructions": "Call between two servers",
        "Kernel's path": "300",
        "SkyBridge": "76",
        "UnderBridge": "80",
        "HyBridge": "72",
        "All in domains": "",
        "No isolation": "40",
        "Linux": "9,000",
    }
    assert first_row(made_up(), "estimates")["SkyBridge"] == str(76 + 2 * 134)
    assert first_row(made_up(), "estimated-goals")["Estimated"] == "1.028"
    assert first_row(made_up(), "emulators")["Difference"] == "1.0%"
    assert report.text(made_up()).count(str(76 + 2 * 134)) == 1


def test_counts_from_bochs_do_not_stand_beside_cycles():
    rows = [row("ipc", "user-user", 900, unit="cycles"), row("ipc-intel", "user-user", 76)]
    cells = first_row(result.Result("cycles", rows=rows), "designs")
    assert (cells["Kernel's path"], cells["SkyBridge"]) == ("900", "")


@pytest.mark.parametrize(("lifted", "gain", "notes"), [(100, "+50.0%", 2), (30, "+400.0%", 1)])
def test_a_paper_gets_a_remark_only_where_we_disagree(lifted, gain, notes):
    rows = [row("http", "keepalive-kernel", lifted), row("http", "keepalive-user", 150)]
    section = summary.sections(result.Result("instructions", rows=rows))["papers"]
    ((source, _, read, measured, mark),) = section.table.rows
    assert (source, "4.4 times" in read, measured) == ("UnderBridge §6.2, Figure 7d", True, gain)
    assert (len(section.notes), bool(mark)) == (notes, notes == 2)


def test_the_plan_asks_for_every_case_that_the_manual_shows():
    def is_asked(bench, case):
        boots = [boot for boot in plan.boots([bench], {}, False, None) if boot.system == "ChCore"]
        patterns = [w for w in shlex.split(boots[0].benchmarks[0])[1:] if w != "--no-cache"]
        return not patterns or any(fnmatch(case, pattern) for pattern in patterns)

    assert [case for case in designs.cases() if not is_asked(*case)] == []


def test_hardware_gets_both_pcid_settings_and_several_cpus():
    boots = plan.boots(["ipc", "throughput"], {}, False, plan.Kvm(4, is_intel=False))
    assert {(b.system, b.variant) for b in boots if b.cpus == 4} == {
        (system, variant) for system in ("ChCore", "direct") for variant in (None, "pcid=off")
    }
    assert {(b.cpus, b.variant) for b in plan.boots(plan.NAMES, {}, False, None)} == {(1, None)}


@pytest.mark.parametrize(
    ("kvm", "accel", "options"),
    [
        (None, "bochs", ["vmfunc=on", "pcid=off"]),
        (plan.Kvm(4, is_intel=False), "bochs", ["vmfunc=on", "pcid=off"]),
        (plan.Kvm(4, is_intel=True), "kvm", ["vmfunc=on"]),
    ],
)
def test_only_the_intel_cases_use_vmfunc_and_on_hardware_if_it_can(kvm, accel, options):
    plain, *_, intel = (b for b in plan.boots(["kv", "kv-intel"], {}, False, kvm) if not b.variant)
    assert list(plain.options) == ["vmfunc=off"]
    assert (intel.system, intel.accel, list(intel.options)) == ("ChCore", accel, options)


def test_measuring_again_replaces_only_those_rows_and_failures():
    failures = ["Linux: ipc: lost", "ChCore: ipc-intel: bench: ipc: lost"]
    newer = result.Result("instructions", {"Commit": "def"}, [row("ipc", "call", 8)])
    merged = replace(made_up(), failures=failures).renewed(["ipc"], newer)
    assert (merged.of("ipc"), merged.of("http")) == (newer.rows, made_up().of("http"))
    assert merged.failures == failures[1:]
    assert merged.provenance == {"Commit": "<abc>", "Measured again": "ipc at commit def"}


def test_a_report_stands_alone_and_shows_failures_and_variants(tmp_path):
    few = [row for row in made_up().rows if row["bench"] in ("ipc", "sqlite")]
    found = replace(made_up(), rows=few, failures=["Linux: <lost>"])
    found.rows.append(row("ipc", "user-user", 271828, variant="pcid=off"))
    result.save(found, tmp_path / "in.json")
    done = chcore("eval", "--from", tmp_path / "in.json", "-o", tmp_path / "out", timeout=600)
    assert done.status == 1, done
    assert re.search(r"insert-linux-tmpfs +4,321", done.stdout)

    page = (tmp_path / "out" / "report.html").read_text()
    assert all(text in page for text in ("&lt;lost&gt;", "&lt;abc&gt;", "271,828", "class=missed"))
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(link.startswith("data:") for link in links)
    headline, *_, samples = (base64.b64decode(link.partition(",")[2]) for link in links)
    assert b"4,321" in headline
    assert json.loads(samples)["rows"] == found.rows
    assert (tmp_path / "out" / "plots" / "ipc-pcid-off.pdf").exists()


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "docs").mkdir()
    for name in manual.PAGES:
        shutil.copy(ROOT / name, tmp_path / name)
    return lambda: [(tmp_path / name).read_text() for name in manual.PAGES]


def test_the_manual_changes_only_between_its_marks(tmp_path, pages):
    def prose():
        return [re.sub(r"(?s)<!-- eval.*?<!-- end -->", "", text) for text in pages()]

    before = prose()
    manual.update(whole(), tmp_path)
    assert all("| 4,321 |" in text for text in pages())
    assert "4,321" in (tmp_path / "docs" / "headline.svg").read_text()
    assert prose() == before


@pytest.mark.parametrize(
    "flaw", [{"failures": ["x"]}, {"rows": whole().rows[2:]}, {"rows": whole().rows[:-1]}]
)
def test_a_flawed_result_leaves_the_manual_alone(tmp_path, pages, flaw):
    before = pages()
    with pytest.raises(ToolError, match="left as it is"):
        manual.update(replace(whole(), **flaw), tmp_path)
    assert pages() == before


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 2}', '{"format": 1, "unit": "x", "rows": [{"case": 1}]}']
)
def test_a_foreign_file_is_refused(tmp_path, text):
    (tmp_path / "in.json").write_text(text)
    done = chcore("eval", "--from", tmp_path / "in.json", "-o", tmp_path / "out")
    assert (done.status, "is not a results.json" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "words", ["--only nonsense", "--workload x", "--quick --update-docs", "--from x --quick"]
)
def test_bad_options(words):
    done = chcore("eval", *words.split())
    assert (done.status, done.stderr.count("\n")) == (2, 1)


def test_warnings_follow_the_hosts_settings(tmp_path):
    def warnings(flags, no_turbo):
        for name, text in {
            "proc/cpuinfo": f"flags\t: {flags}",
            "sys/devices/system/cpu/intel_pstate/no_turbo": no_turbo,
        }.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return " ".join(conditions.warnings(tmp_path))

    assert warnings("constant_tsc nonstop_tsc", "1") == ""
    assert re.search("turbo is on.*unstable", warnings("constant_tsc", "0"))


def test_a_thread_named_as_a_virtual_cpu_is_pinned():
    script = "open('/proc/self/comm', 'w').write('CPU 0/KVM'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        child.stdout.readline()
        assert conditions.pin_virtual_cpus(os.getpid()) == 1
        assert os.sched_getaffinity(child.pid) == {conditions.cores()[0]}
        child.communicate(b"\n")


def test_linux_gets_the_median_of_its_own_regions():
    rows = [{"samples": 1, "operations": 1}, {"samples": 3, "operations": 2}]
    regions = [Region(1, 1, 0, writes, 0) for writes in (7, 4, 90, 2)]
    linux_peer.add_events(rows, regions)
    assert [row["cr3_writes"] for row in rows] == [7, 2]
    with pytest.raises(ToolError):
        linux_peer.add_events(rows, regions[1:])


def test_workloads_run_in_every_placement_and_a_failure_spares_the_rest():
    found = result.Result("instructions")
    boots = plan.boots([], {"bad": "false", "good": "true --json"}, False, None)
    runner.Runner(found, [], 120).run([boots[0], *boots[2:]])
    cases = [row["case"] for row in found.of("workload good")]
    assert cases == ["user", "kernel", "shared", "lifted", "direct"]
    assert found.failures == ["ChCore: workload bad: bench: user: false ended with status 1"]
    assert all(row["estimated_cycles"] == pytest.approx(result.estimate(row)) for row in found.rows)


def test_figures_that_should_be_of_vmfunc_and_are_not_are_left_out():
    found = result.Result("instructions")
    runner.Runner(found, [], 120).run([plan.Boot("ChCore", "ipc-intel", ["ipc user-user"], "tcg")])
    assert (found.rows, "no case ran a VMFUNC" in found.failures[0]) == ([], True)


@pytest.mark.soak
def test_the_emulators_count_alike_and_the_profiler_gives_the_locks_share():
    builder.build([counts.TARGET])
    found = result.Result("instructions")
    runner.Runner(found, [], 600).run(plan.boots([plan.CONTROL, plan.LOCK], {}, False, None))
    assert found.failures == []
    qemu, bochs = (found.find(name, plan.LOCK_CASE) for name in (plan.LOCK, plan.CONTROL))
    assert 0 < qemu["locked"] < qemu["median"]
    assert bochs["median"] == pytest.approx(qemu["median"], rel=0.02)
    assert bochs["vm_exits"] == bochs["watchdog_exits"]  # and none for the serial port


def test_single_instructions():
    rows = {row["case"]: row for row in chcore("bench", "instructions", "--json").check().json()}
    assert {"call", "wrpkru", "cr3-write-flush", "syscall-sysret"} <= rows.keys()
    if rows["call"]["unit"] == "instructions":
        counted = [round(rows[case]["median"]) for case in ("call", "wrpkru", "syscall-sysret")]
        assert counted == [2, 1, 2]
