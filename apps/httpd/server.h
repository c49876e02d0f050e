/* The event loop: one thread, and one poll over the listener and every client. */
#pragma once

#include <stdint.h>

/* Each may hold a file open too, and all of that stays within 1,024 descriptors. */
#define SERVER_MAX_CLIENTS 500

/* From now on each client's data is in a vault of its own (platform.h). Gives 0 or -errno. */
int server_use_vaults(void);

/* Serves a non-blocking listener until the network fails; then drops all, and gives -errno. */
int server_run(int listener, uint64_t patience_ms);
