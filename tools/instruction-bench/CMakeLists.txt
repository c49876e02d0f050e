# A tiny kernel of its own, as a flat file that QEMU's -kernel loads: build/host/instruction-bench.
add_executable(instruction-bench start.S main.c)
target_compile_options(instruction-bench PRIVATE -O2 ${CHCORE_WARNINGS} -ffreestanding -fno-pie
    -mno-red-zone -mgeneral-regs-only -fno-stack-protector -fcf-protection=none
    -fno-asynchronous-unwind-tables $<$<COMPILE_LANGUAGE:C>:-std=gnu11>)
target_link_options(instruction-bench PRIVATE -nostdlib -static -no-pie
    -Wl,--build-id=none -T ${CMAKE_CURRENT_SOURCE_DIR}/flat.ld)
set_target_properties(instruction-bench PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/host LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/flat.ld)
