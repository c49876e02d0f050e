# demo and the sweep direct rogues too. The generator is linked in to tell where things are in a
# gate, which nobody can read.
set(gates ${CMAKE_SOURCE_DIR}/gates)
set(folders ${CMAKE_CURRENT_SOURCE_DIR} ${gates} ${CMAKE_SOURCE_DIR}/rewriter)
chcore_library(rogue_control SOURCES actor.c gate_map.c defences.c
    ${gates}/bridge.c ${gates}/gate.c ${gates}/token.c ${gates}/x87.c ${gates}/templates.S
    ${CMAKE_SOURCE_DIR}/rewriter/scan.c)
target_include_directories(rogue_control PUBLIC ${folders})

chcore_program(selftest SOURCES main.c cases.c trial.c traffic.c memory.c calls.c entry.c privilege.c
    ring3.c stray.c LIBRARIES rogue_control http_load)

chcore_program(rogue SOURCES rogue/main.c rogue/leap.S DEST /lib/selftest)
target_include_directories(rogue PRIVATE ${gates})

foreach(instruction wrpkru cr3 seam invlpg invpcid invlpgb vmfunc xsetbv
        ring3wrpkru wrgsbase views)
    chcore_program(unclean-${instruction} SOURCES rogue/unclean.S DEST /lib/selftest)
    target_compile_definitions(unclean-${instruction} PRIVATE INSTRUCTION=${instruction})
endforeach()

chcore_program(stray SOURCES rogue/stray.c DEST /lib/selftest)
