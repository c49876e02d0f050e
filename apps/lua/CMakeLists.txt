# Lua as its authors wrote it, less luac.
file(GLOB sources ${CHCORE_LUA_SOURCE}/src/*.c)
list(FILTER sources EXCLUDE REGEX "/luac\\.c$")

chcore_upstream_program(lua SOURCES ${sources} FLAGS -DLUA_USE_POSIX -DLUA_COMPAT_5_3)
