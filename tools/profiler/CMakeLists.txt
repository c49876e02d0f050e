# A plugin that QEMU loads: build/host/profiler.so.
add_library(profiler MODULE plugin.c decode.c stacks.c)
target_compile_options(profiler PRIVATE -O2 -g -std=gnu11 ${CHCORE_WARNINGS})
target_include_directories(profiler PRIVATE ${CMAKE_SOURCE_DIR})
set_target_properties(profiler PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/host)
