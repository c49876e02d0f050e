"""What `--accel auto` chooses."""

from chcore_tools.commands import doctor
from chcore_tools.emulator import backends, kvm, tcg
from chcore_tools.emulator.machine import Machine
from harness import BUILD


def test_with_gdb_auto_emulates_even_where_kvm_would_do(monkeypatch, capsys):
    monkeypatch.setattr(kvm, "shortcoming", lambda: None)
    monkeypatch.setattr(kvm, "check", lambda _: None)
    machine = {"iso": BUILD, "memory_mib": 512, "cpus": 1, "uefi": False, "icount": False}
    assert backends.choose("auto", Machine(**machine, gdb_port=None)) is kvm
    assert backends.choose("auto", Machine(**machine, gdb_port=1234)) is tcg
    assert "emulating the CPU, since under KVM gdb" in capsys.readouterr().err


def test_a_kvm_without_nesting_is_used_and_doctor_says_what_that_gives(monkeypatch, capsys):
    monkeypatch.setattr(kvm, "_offered_ecx", lambda: {7: 1 << 3})
    machine = Machine(BUILD, memory_mib=512, cpus=1, uefi=False, icount=False, gdb_port=None)
    assert backends.choose("auto", machine) is kvm
    assert "`shared` gives gate speed" in capsys.readouterr().err
    doctor.main([])
    assert "use KVM without the monitor: `shared` gives gate speed" in capsys.readouterr().out
    monkeypatch.setattr(kvm, "_offered_ecx", lambda: {1: 1 << 5})
    assert backends.choose("auto", machine) is tcg
