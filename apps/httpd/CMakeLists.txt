chcore_library(http_path SOURCES host.c path.c)
chcore_program(httpd
    SOURCES main.c server.c client.c conditions.c host.c path.c request.c reply.c site.c
        platform_chcore.c)
chcore_optimize_whole(httpd)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} www/*)
foreach(page IN LISTS pages)
    chcore_file(${page} /${page})
endforeach()
