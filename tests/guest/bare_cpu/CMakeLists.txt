# Not a ChCore program: a multiboot2 kernel that shows what an emulator's CPU does.
add_executable(bare_cpu entry.S main.c keys.c vmx.c)
target_include_directories(bare_cpu PRIVATE ${CMAKE_SOURCE_DIR}/monitor)
target_compile_options(bare_cpu PRIVATE -O2 ${CHCORE_WARNINGS} -mno-red-zone
    -ffreestanding -fno-pie -fno-stack-protector -fcf-protection=none -mgeneral-regs-only)
target_link_options(bare_cpu PRIVATE -nostdlib -static -no-pie
    -Wl,-Ttext-segment=0x200000,-z,max-page-size=4096,--build-id=none)
set_target_properties(bare_cpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/guest)
