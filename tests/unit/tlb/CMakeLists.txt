chcore_host_test(unit_tlb SOURCES tlb_test.c)
