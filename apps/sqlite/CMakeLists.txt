# SQLite as its authors wrote it. docs/programs.md gives the reasons for these options.
set(options -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION
    -DSQLITE_ENABLE_MATH_FUNCTIONS -DUSE_PREAD -DHAVE_USLEEP -DHAVE_FDATASYNC -DHAVE_LOCALTIME_R
    -I${CHCORE_SQLITE_PREFIX})
set(CHCORE_SQLITE_OPTIONS ${options} PARENT_SCOPE) # the Linux peer is built alike

chcore_upstream(sqlite SOURCES ${CHCORE_SQLITE_PREFIX}/sqlite3.c FLAGS ${options})
target_include_directories(sqlite SYSTEM INTERFACE ${CHCORE_SQLITE_PREFIX})

chcore_upstream_program(sqlite3 SOURCES ${CHCORE_SQLITE_PREFIX}/shell.c
    FLAGS ${options} LIBRARIES sqlite)
chcore_upstream_program(speedtest1 SOURCES ${CHCORE_SQLITE_SOURCE}/test/speedtest1.c
    FLAGS ${options} LIBRARIES sqlite)
