# The generator and the rig, for the benchmark and for the unit tests. Each compiles its own copy.
add_library(gate_rig INTERFACE)
target_sources(gate_rig INTERFACE rig.c
    ${CMAKE_SOURCE_DIR}/gates/gate.c ${CMAKE_SOURCE_DIR}/gates/token.c
    ${CMAKE_SOURCE_DIR}/gates/x87.c
    ${CMAKE_SOURCE_DIR}/gates/templates.S ${CMAKE_SOURCE_DIR}/rewriter/scan.c)
target_include_directories(gate_rig INTERFACE . ${CMAKE_SOURCE_DIR}/rewriter)
target_compile_definitions(gate_rig INTERFACE _GNU_SOURCE)
# The caller's half of a call is libc's own, which pushes below the stack pointer. libc's headers
# come last, so that they add <chcore/...> without hiding the host's.
target_compile_options(gate_rig INTERFACE
    -mno-red-zone -fcf-protection=none "SHELL:-idirafter \"${CMAKE_SOURCE_DIR}/libc/include\"")

chcore_host_tool(gate-bench SOURCES main.c paper_gate.S LIBRARIES gate_rig)
chcore_host_tool(throughput-bench SOURCES throughput.c LIBRARIES gate_rig)
