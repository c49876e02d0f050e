chcore_host_tool(find-uses SOURCES classify.c main.c sweep.c ${CMAKE_SOURCE_DIR}/libc/text/uses.c
    ${CMAKE_SOURCE_DIR}/elf/binary.c ${CMAKE_SOURCE_DIR}/rewriter/code.c
    ${CMAKE_SOURCE_DIR}/rewriter/instruction.c ${CMAKE_SOURCE_DIR}/rewriter/shape.c
    LIBRARIES zydis)
# libc's headers come last, so that they add <chcore/...> without hiding the host's.
target_compile_options(find-uses PRIVATE "SHELL:-idirafter \"${CMAKE_SOURCE_DIR}/libc/include\"")
