chcore_host_test(unit_gate_generator SOURCES generator_test.c LIBRARIES gate_rig)
chcore_host_test(unit_gates_on_real_keys SOURCES keys_test.c probe.S
    ../../guest/domains/residue.c LIBRARIES gate_rig)
target_include_directories(unit_gates_on_real_keys PRIVATE ${CMAKE_SOURCE_DIR}/gates)
