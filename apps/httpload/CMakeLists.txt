# bench and demo make their requests with this too.
chcore_library(http_load SOURCES load.c expected.c placements.c LIBRARIES http_path)
chcore_program(httpload SOURCES main.c migrator_chcore.c LIBRARIES http_load)
