# Not a ChCore program: a 32-bit multiboot2 kernel for the tests of `chcore run`.
add_executable(stand_in_kernel entry.S main.c)
target_compile_options(stand_in_kernel PRIVATE -m32 -O2 ${CHCORE_WARNINGS}
    -ffreestanding -fno-pie -fno-stack-protector -fcf-protection=none -mgeneral-regs-only)
target_link_options(stand_in_kernel PRIVATE -m32 -nostdlib -static -no-pie
    -Wl,-Ttext-segment=0x200000,-z,max-page-size=4096,--build-id=none)
set_target_properties(stand_in_kernel PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/guest)
