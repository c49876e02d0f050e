# The kernel as it is, less what touches hardware. The headers in host/ stand before its own.
set(top ${CMAKE_SOURCE_DIR})
file(GLOB kernel CONFIGURE_DEPENDS ${top}/gates/*.[cS] ${top}/kernel/ipc/*.c ${top}/kernel/mm/*.c
    ${top}/kernel/object/*.c ${top}/kernel/process/*.c ${top}/kernel/sched/*.c
    ${top}/kernel/posix/*.c ${top}/kernel/trap/*.c)
list(FILTER kernel EXCLUDE REGEX "/roots\\.c$")
set(more arch/lock place/move place/shared place/twins lib/format
    syscall/dispatch syscall/epk syscall/fork syscall/protect
    syscall/ipc syscall/memory syscall/process syscall/thread
    syscall/upcall)
list(TRANSFORM more REPLACE ".+" ${top}/kernel/\\0.c)

chcore_host_test(unit_kernel SOURCES
    deeds.c life.c machine.c main.c memory_domains.c poison.c
    ${kernel} ${more} ${top}/rewriter/scan.c)
target_include_directories(unit_kernel BEFORE PRIVATE host ${top}/kernel ${top}/gates ${top}/rewriter)
target_compile_options(unit_kernel PRIVATE -fno-strict-aliasing -mgeneral-regs-only)
target_link_options(unit_kernel PRIVATE -Wl,--wrap=buddy_free,--wrap=heap_free)
set_source_files_properties(${top}/kernel/mm/frame.c ${top}/kernel/mm/heap.c
    PROPERTIES COMPILE_DEFINITIONS memset=clear_for_use)
