# The kernel, with the parts of the tree that it links: boot/, the gate generator, the scanner and
# the monitor.

file(GLOB sources CONFIGURE_DEPENDS */*.c */*.S ../boot/*.S ../gates/*.c ../gates/*.S)
list(FILTER sources EXCLUDE REGEX "/offsets.c$")

set(folders ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_SOURCE_DIR}/gates ${CMAKE_SOURCE_DIR}/rewriter
    ${CMAKE_SOURCE_DIR}/monitor ${CMAKE_CURRENT_BINARY_DIR})
# No vector registers: they belong to the running thread.
set(flags -O2 -g ${CHCORE_WARNINGS} -ffreestanding -fno-pie -mcmodel=kernel -mno-red-zone
    -mgeneral-regs-only -fno-stack-protector -fcf-protection=none -fno-strict-aliasing
    -fno-asynchronous-unwind-tables -fno-stack-clash-protection -U_FORTIFY_SOURCE -Wa,--noexecstack
    $<$<COMPILE_LANGUAGE:C>:-std=gnu11>)

# Assembly gets its offsets from the C structures, by way of the strings in this object.
add_library(kernel-offsets OBJECT arch/offsets.c)
set(offsets ${CMAKE_CURRENT_BINARY_DIR}/offsets.h)
add_custom_command(OUTPUT ${offsets} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOBJECT=$<TARGET_OBJECTS:kernel-offsets> -DOUTPUT=${offsets}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/offsets.cmake
    DEPENDS kernel-offsets $<TARGET_OBJECTS:kernel-offsets> offsets.cmake)

# An archive, so that kernel.ld can keep it apart. It sees none of the kernel's headers.
file(GLOB monitor_sources CONFIGURE_DEPENDS ../monitor/*.c ../monitor/*.S)
add_library(root-monitor STATIC ${monitor_sources})
target_compile_options(root-monitor PRIVATE ${flags})

# Nothing that other files can call in these ever returns, so they have no caller's registers to save.
set_source_files_properties(syscall/dispatch.c trap/resume.c PROPERTIES COMPILE_OPTIONS
    "-fno-peephole2;-ffixed-rbp;-fcall-used-rbx;-fcall-used-r12;-fcall-used-r13;-fcall-used-r14;-fcall-used-r15")

# A wait or a wake-up passes through all of these with the lock held, so they are optimized as one.
set_source_files_properties(syscall/thread.c sched/futex.c sched/wait.c sched/sched.c arch/clock.c
    ipc/notification.c object/capability.c PROPERTIES COMPILE_OPTIONS "-flto;-ffat-lto-objects")

# The variant without isolation shares every object but the gates' templates.
set(templates ../gates/templates.S)
set(direct ${CMAKE_SOURCE_DIR}/variants/direct)
list(FILTER sources EXCLUDE REGEX "/templates.S$")
add_library(kernel-objects OBJECT ${sources} ../rewriter/scan.c ${offsets})
add_executable(kernel ${templates})
add_executable(kernel-direct ${templates} ${direct}/no_isolation.c)
target_compile_definitions(kernel-direct PRIVATE SWITCH_FILE="${direct}/switch.inc")
target_link_options(kernel-direct PRIVATE
    -Wl,--wrap=cpu_patch_entry_code,--wrap=confine_announce,--wrap=who_runs)

foreach(target kernel kernel-direct kernel-objects kernel-offsets)
    target_compile_options(${target} PRIVATE ${flags})
    target_include_directories(${target} PRIVATE ${folders})
endforeach()
foreach(target kernel kernel-direct)
    target_link_libraries(${target} PRIVATE kernel-objects root-monitor)
    target_link_options(${target} PRIVATE -nostdlib -static -no-pie
        -T ${CMAKE_CURRENT_SOURCE_DIR}/kernel.ld -Wl,-z,max-page-size=4096,--build-id=none)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${target}.elf LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernel.ld)
endforeach()
