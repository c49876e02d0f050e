include(${CMAKE_SOURCE_DIR}/servers/fs/core/sources.cmake)
chcore_host_tool(fs-image SOURCES copy_in.c copy_out.c image.c main.c ${FS_CORE_SOURCES})
target_compile_definitions(fs-image PRIVATE _GNU_SOURCE)
