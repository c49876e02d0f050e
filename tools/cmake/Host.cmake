# Code that runs on the Linux host: unit tests, and the C halves of tools/chcore.
# Both may include any header by its path from the top of the tree, and <uapi/x.h>.

function(_chcore_host_executable name folder)
    _chcore_check_arguments(${name})
    add_executable(${name} ${arg_SOURCES})
    target_compile_options(${name} PRIVATE
        -g ${CHCORE_WARNINGS} $<$<COMPILE_LANGUAGE:C>:-std=gnu11>)
    target_include_directories(${name} PRIVATE ${CMAKE_SOURCE_DIR} ${CHCORE_SYSROOT}/include)
    target_link_options(${name} PRIVATE -Wl,-z,noexecstack)
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${folder})
endfunction()

# chcore_host_tool(NAME SOURCES file... [LIBRARIES library...]) makes build/host/NAME.
function(chcore_host_tool name)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    _chcore_host_executable(${name} host)
    target_compile_options(${name} PRIVATE -O2)
endfunction()

# chcore_host_test(NAME SOURCES file... [LIBRARIES library...])
#
# Makes build/tests/unit/NAME with sanitizers. pytest runs it, and it passes by exiting with 0.
function(chcore_host_test name)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    _chcore_host_executable(${name} tests/unit)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE -O1 -fno-omit-frame-pointer ${sanitizers})
    # Not a PIE: gcc 12's ASan crashes at random where Linux gives a PIE 32 bits of entropy.
    target_link_options(${name} PRIVATE ${sanitizers} -no-pie)
    target_include_directories(${name} PRIVATE ${CMAKE_SOURCE_DIR}/tests/guest)
    set_property(GLOBAL APPEND PROPERTY CHCORE_HOST_TESTS ${name})
endfunction()

# pytest reads this list rather than the folder, which may hold tests that have since been removed.
function(chcore_list_host_tests)
    get_property(tests GLOBAL PROPERTY CHCORE_HOST_TESTS)
    list(JOIN tests "\n" text)
    file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/tests/unit.txt CONTENT "${text}\n")
endfunction()
