# Lua as its authors wrote it, less luac.
file(GLOB sources ${CHCORE_LUA_SOURCE}/src/*.c)
list(FILTER sources EXCLUDE REGEX "/luac\\.c$")

# Debian's luaconf.h takes the name of a folder for C modules from a header that its build writes.
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/lua5.4-deb-multiarch.h
    CONTENT "#define DEB_HOST_MULTIARCH \"x86_64-chcore\"\n")

chcore_upstream_program(lua SOURCES ${sources}
    FLAGS -DLUA_USE_POSIX -DLUA_COMPAT_5_3 -I${CMAKE_CURRENT_BINARY_DIR})
