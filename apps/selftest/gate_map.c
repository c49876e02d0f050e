#include "gate_map.h"

#include <scan.h>

#define INT3 0xcc
#define RET 0xc3
#define SAMPLES 16 /* enough for every byte of a token to differ in one */

uint32_t rogue_uses;

bool gate_page_is_clients(enum gate_page page)
{
    return page == PAGE_CLIENT ||
           (page >= PAGE_SHARED_CLIENT && (page - PAGE_SHARED_CLIENT) % 2 == 0);
}

uintptr_t gate_page_address(const struct connection_info *connection, enum gate_page page)
{
    if (page >= PAGE_CLIENT_BRIDGE)
        return connection->bridge + (gate_page_is_clients(page) ? 0 : PAGE_BYTES);
    return gate_page_is_clients(page) ? connection->client_entry : connection->server_entry;
}

static bool write_page(enum gate_page which, uint8_t *page, size_t *tail)
{
    static struct gate_pages others;
    struct gate_connection connection = {
        .client = {.page = others.client, .bridge_page = others.client_bridge, .uses = rogue_uses},
        .server = {.page = others.server, .bridge_page = others.server_bridge, .uses = rogue_uses},
        .index_word = which < PAGE_SHARED_CLIENT,
    };
    struct gate_end *end = gate_page_is_clients(which) ? &connection.client : &connection.server;

    if (which == PAGE_SYSCALLS) {
        gate_write_keep_state(rogue_uses, page);
        return gate_write_syscalls(&(struct gate_domain){0}, page);
    }
    *(which >= PAGE_CLIENT_BRIDGE ? &end->bridge_page : &end->page) = page;
    connection.client.pkru = which >= PAGE_KEYED_CLIENT_BRIDGE ? gate_pkru(1) : 0;
    bool is_written = which >= PAGE_TO_CLIENT_BRIDGE ? gate_write_bridge(&connection)
                      : which == PAGE_RETURN_STUB    ? gate_write_stubs(&connection)
                                                     : gate_write_gates(&connection);
    *tail = end->tail;
    return is_written;
}

const struct gate_map *gate_map(enum gate_page page)
{
    static struct gate_map maps[PAGE_KINDS];
    static uint8_t first[PAGE_BYTES], sample[PAGE_BYTES];
    struct gate_map *map = &maps[page];
    enum forbidden kind;

    if (map->size)
        return map;
    if (!write_page(page, first, &map->tail))
        return NULL;
    for (int i = 0; i < SAMPLES && write_page(page, sample, &map->tail); i++)
        for (size_t at = 0; at < PAGE_BYTES; at++)
            map->is_token[at] |= sample[at] != first[at];
    for (size_t at = 0; at < PAGE_BYTES; at++) {
        if (first[at] != INT3)
            map->size = at + 1;
        map->is_padding[at] = at && first[at] == INT3 && first[at - 1] == INT3;
        if (!map->jump && at && first[at - 1] == 0xff && first[at] == 0xe0 && !map->is_token[at])
            map->jump = at - 1;
        if (first[at] == RET)
            map->ret = at;
    }
    map->wrpkru = scan_find(first, PAGE_BYTES, 0, &kind);
    for (size_t at = 0; (at = scan_find(first, map->size, at, &kind)) < map->size; at++)
        map->is_wrpkru[at] = true;
    return map;
}

size_t gate_map_bridge_token(enum gate_page page)
{
    size_t at = PAGE_BYTES - 1;

    while (!gate_map(page)->is_token[at])
        at--;
    return at + 1 - sizeof(uint64_t);
}
