# One project builds three kinds of code with the host's gcc: the kernel, ChCore's programs and
# host tools. So no flag is set globally; tools/cmake/ has a function for each kind.
cmake_minimum_required(VERSION 3.20)
project(chcore C ASM)

if(NOT EXISTS ${CMAKE_BINARY_DIR}/settings.cmake)
    message(FATAL_ERROR "Run `make`: it fetches the libraries and then runs CMake.")
endif()
include(${CMAKE_BINARY_DIR}/settings.cmake)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CHCORE_WARNINGS -Wall -Wextra -Werror)
# How a build step calls tools/chcore, and what such a step depends on.
set(CHCORE_TOOL ${CMAKE_COMMAND} -E env CHCORE_DEPS=${CHCORE_DEPS}
    ${CHCORE_PYTHON} ${CMAKE_SOURCE_DIR}/tools/chcore)
set(CHCORE_STEPS ${CMAKE_SOURCE_DIR}/tools/chcore_tools/steps)

list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/tools/cmake)
include(Programs)
include(Host)
include(Image)
include(Lwip)
include(Upstream)

# A new server, application or test needs a folder with a CMakeLists.txt, and no entry here.
foreach(pattern gates rewriter kernel libc servers/* apps/* apps/*/linux tools/*
        examples tests/guest/* tests/unit/*)
    file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} ${pattern}/CMakeLists.txt)
    foreach(list IN LISTS lists)
        get_filename_component(folder ${list} DIRECTORY)
        # build/tests holds the finished test programs, whose names may be those of folders.
        string(REGEX REPLACE "^tests/" "test-objects/" objects ${folder})
        add_subdirectory(${folder} ${objects})
    endforeach()
endforeach()

chcore_add_sysroot()
chcore_add_image()
chcore_list_host_tests()
