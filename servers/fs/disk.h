/* A block server, as the core's device. */
#pragma once

#include <chcore/proto/block.h>

#include "core/device.h"

struct disk {
    struct device device;
    ipc_struct_t connection;
    bool has_failed; /* some call on this connection has */
    bool has_died;   /* its server */
};

/* Gives 0, or an error of service_connect or of the server. */
long disk_connect(struct disk *disk, const char *service);
void disk_disconnect(struct disk *disk);

/* Whether the first block can be read and is all zero. */
bool disk_is_blank(struct disk *disk);
