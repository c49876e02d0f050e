"""What `--accel auto` chooses."""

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
