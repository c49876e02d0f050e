# httpd as it is, with one bug added.
get_target_property(sources httpd SOURCES)
list(TRANSFORM sources PREPEND ${CMAKE_SOURCE_DIR}/apps/httpd/)
chcore_program(stray_httpd TEST SOURCES stray.c ${sources})
target_link_options(stray_httpd PRIVATE -Wl,--wrap=client_step)
