chcore_program(tailored TEST SOURCES exchange.S main.c peer.c)
chcore_two_xmm(tailored)
