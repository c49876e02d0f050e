# bench, demo and selftest make their requests with this too.
chcore_library(http_load SOURCES load.c expected.c placements.c LIBRARIES http_path)
chcore_program(httpload SOURCES main.c LIBRARIES http_load)
