chcore_host_test(unit_ranking SOURCES ranking_test.c ${CMAKE_SOURCE_DIR}/servers/procmgr/ranking.c)
