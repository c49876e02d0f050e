# lwIP is compiled by the program that uses it, with that program's lwipopts.h and arch/cc.h.
# CHCORE_LWIP_SOURCES is its IPv4 core and Ethernet layer; CHCORE_LWIP_INCLUDE is for
# target_include_directories(... SYSTEM ...).

set(CHCORE_LWIP_INCLUDE ${CHCORE_LWIP_SOURCE}/src/include)
file(GLOB CHCORE_LWIP_SOURCES
    ${CHCORE_LWIP_SOURCE}/src/core/*.c
    ${CHCORE_LWIP_SOURCE}/src/core/ipv4/*.c
    ${CHCORE_LWIP_SOURCE}/src/netif/ethernet.c)
