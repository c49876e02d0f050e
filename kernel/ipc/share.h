/* What a server holds for its clients, judged by the same accounts as what the kernel holds. */
#pragma once

#include <object/connection.h>

/*
 * Whether `client` may have `amount` more entries of one of the server's tables. `held` says how
 * many the client at each of the server's endpoints has now.
 */
bool share_allows(const struct cap_group *server, const struct cap_group *client,
                  const uint32_t held[MAX_ENDPOINTS], uint32_t capacity, uint32_t amount);

/* The same for the server's table of endpoints. */
bool share_allows_connection(const struct cap_group *server, const struct cap_group *client);

/* Changes the memory that the client pays for. Gives the client's rank, -EINVAL or -ENOMEM. */
long share_charge_memory(struct connection *connection, long bytes);
