# For the linters: `chcore compare` compiles its own copy for each system.
chcore_host_tool(linux-keeper SOURCES keeper.c)
set_target_properties(linux-keeper PROPERTIES EXCLUDE_FROM_ALL ON)
