# The generator is linked in so that a test can tell where a gate's WRPKRU is without reading one.
file(GLOB sources CONFIGURE_DEPENDS *.c *.S ${CMAKE_SOURCE_DIR}/gates/*.c ${CMAKE_SOURCE_DIR}/gates/*.S)
chcore_program(domains TEST SOURCES ${sources} ${CMAKE_SOURCE_DIR}/rewriter/scan.c)
target_include_directories(domains PRIVATE ${CMAKE_SOURCE_DIR}/gates ${CMAKE_SOURCE_DIR}/rewriter)
