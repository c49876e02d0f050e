# For other people's CMake projects; ChCore's own build does not use it.
#
#     cmake -B build -DCMAKE_TOOLCHAIN_FILE="$(chcore cc --toolchain-file)"

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CHCORE TRUE)

get_filename_component(_chcore_tools "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_chcore_tools "${_chcore_tools}" DIRECTORY)
set(CMAKE_C_COMPILER "${_chcore_tools}/chcore-cc")
set(CMAKE_ASM_COMPILER "${_chcore_tools}/chcore-cc")

# The host's headers and libraries are for Linux. Name folders of your own in CMAKE_FIND_ROOT_PATH.
list(APPEND CMAKE_FIND_ROOT_PATH "${_chcore_tools}/../libc")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
