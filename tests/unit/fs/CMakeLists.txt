include(${CMAKE_SOURCE_DIR}/servers/fs/core/sources.cmake)
chcore_host_test(fs_test SOURCES
    bookmarks.c crash.c damage.c disk.c limits.c main.c model.c ranges.c workload.c
    ${FS_CORE_SOURCES} ${CMAKE_SOURCE_DIR}/servers/fs/ranges.c)
