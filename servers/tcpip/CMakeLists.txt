chcore_program(tcpip SOURCES
    byte_queue.c datagram.c device.c endpoint.c ethernet.c main.c prediction.c remnant.c
    stream.c stream_setup.c timer.c port/port.c ${CHCORE_LWIP_SOURCES})
target_include_directories(tcpip PRIVATE port)
target_include_directories(tcpip SYSTEM PRIVATE ${CHCORE_LWIP_INCLUDE})
chcore_optimize_whole(tcpip)
