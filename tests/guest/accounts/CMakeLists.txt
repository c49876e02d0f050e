chcore_program(accounts TEST SOURCES main.c roles.c)
target_include_directories(accounts PRIVATE ${CMAKE_SOURCE_DIR}/gates)
