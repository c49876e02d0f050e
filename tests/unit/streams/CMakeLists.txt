# The socket and tcpip servers, whole, with host/ and system.c in the place of the kernel and libc.
file(GLOB servers CONFIGURE_DEPENDS
    ${CMAKE_SOURCE_DIR}/servers/socket/*.c ${CMAKE_SOURCE_DIR}/servers/tcpip/*.c)
chcore_host_test(streams SOURCES
    cases.c client.c memory.c model.c system.c threads.c wire.c ${servers} ${CHCORE_LWIP_SOURCES})
target_include_directories(streams PRIVATE host ${CMAKE_SOURCE_DIR}/servers/tcpip/port)
target_include_directories(streams SYSTEM PRIVATE ${CHCORE_LWIP_INCLUDE})
target_compile_options(streams PRIVATE -idirafter ${CMAKE_SOURCE_DIR}/libc/include)
target_compile_definitions(streams PRIVATE _GNU_SOURCE "__unused=__attribute__((unused))")

foreach(server socket tcpip)
    set_source_files_properties(${CMAKE_SOURCE_DIR}/servers/${server}/main.c PROPERTIES
        COMPILE_DEFINITIONS "main=${server}_main;pthread_create=server_thread_create")
endforeach()
