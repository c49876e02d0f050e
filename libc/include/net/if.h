/* The network's devices: `lo`, and `eth0` on a machine with a card. */
#pragma once

#include <sys/socket.h>

#define IF_NAMESIZE 16
#define IFNAMSIZ IF_NAMESIZE

unsigned if_nametoindex(const char *name);
char *if_indextoname(unsigned index, char *name);
