set(apps ${CMAKE_SOURCE_DIR}/apps)
chcore_host_test(http SOURCES main.c conditions.c request.c path.c expected.c
    ${apps}/httpd/conditions.c ${apps}/httpd/host.c
    ${apps}/httpd/request.c ${apps}/httpd/path.c ${apps}/httpload/expected.c)
