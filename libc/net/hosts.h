/* The names that need no resolver: this machine's own, and those of a few services. */
#pragma once

#include <netdb.h>
#include <stdbool.h>

/* Whether the name is `localhost` or what gethostname gives. */
bool host_is_this(const char *name);

/* Gives a port in the host's order, or -1; and a name, or NULL. */
int port_named(const char *name);
const char *port_name(int port);
