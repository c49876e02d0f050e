chcore_library(virtio SOURCES transport.c queue.c)
chcore_program(virtio-blk SOURCES blk.c LIBRARIES virtio)
chcore_program(virtio-net SOURCES net.c LIBRARIES virtio)
