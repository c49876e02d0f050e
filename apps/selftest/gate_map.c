#include "gate_map.h"

#include <scan.h>

#define INT3 0xcc
#define RET 0xc3
#define SAMPLES 16 /* enough for every byte of a token to differ in one */

static bool write_page(enum gate_page which, uint8_t *page)
{
    static const struct gate_connection connection = {.client.ignores_sse_control = true};
    static uint8_t other[GATE_PAGE_BYTES];

    if (which == PAGE_SYSCALLS)
        return gate_write_domain_syscalls(&(struct gate_domain){0}, page);
    if (which == PAGE_REPLY)
        return gate_write_reply(&connection, &(struct gate_kernel){0}, page);
    return which == PAGE_CLIENT ? gate_write_gates(&connection, page, other)
                                : gate_write_gates(&connection, other, page);
}

const struct gate_map *gate_map(enum gate_page page)
{
    static struct gate_map maps[PAGE_KINDS];
    static uint8_t first[GATE_PAGE_BYTES], sample[GATE_PAGE_BYTES];
    struct gate_map *map = &maps[page];
    enum forbidden kind;

    if (map->size)
        return map;
    if (!write_page(page, first))
        return NULL;
    for (int i = 0; i < SAMPLES && write_page(page, sample); i++)
        for (size_t at = 0; at < GATE_PAGE_BYTES; at++)
            map->is_token[at] |= sample[at] != first[at];
    for (size_t at = 0; at < GATE_PAGE_BYTES; at++) {
        if (first[at] != INT3)
            map->size = at + 1;
        map->is_padding[at] = at && first[at] == INT3 && first[at - 1] == INT3;
        if (first[at] == RET)
            map->ret = at;
    }
    map->wrpkru = scan_find(first, GATE_PAGE_BYTES, 0, &kind);
    for (size_t at = 0; (at = scan_find(first, map->size, at, &kind)) < map->size; at++)
        map->is_wrpkru[at] = true;
    return map;
}
