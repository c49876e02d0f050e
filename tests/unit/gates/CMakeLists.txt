chcore_host_test(unit_gate_generator SOURCES generator_test.c LIBRARIES gate_rig)
chcore_host_test(unit_gates_on_real_keys SOURCES keys_test.c probe.S LIBRARIES gate_rig)
