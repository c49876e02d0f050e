set(apps ${CMAKE_SOURCE_DIR}/apps)
chcore_host_test(http SOURCES main.c request.c path.c expected.c
    ${apps}/httpd/request.c ${apps}/httpd/path.c ${apps}/httpload/expected.c)
