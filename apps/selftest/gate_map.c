#include "gate_map.h"

#include <scan.h>

#define INT3 0xcc
#define RET 0xc3
#define SAMPLES 16 /* enough for every byte of a token to differ in one */

uint32_t rogue_uses;

static bool write_page(enum gate_page which, uint8_t *page, size_t *tail)
{
    static uint8_t other[PAGE_BYTES];
    struct gate_connection connection = {
        .client = {.page = which == PAGE_CLIENT ? page : other, .uses = rogue_uses},
        .server = {.page = which == PAGE_CLIENT ? other : page, .uses = rogue_uses},
        .index_word = 1,
    };

    if (which == PAGE_SYSCALLS) {
        gate_write_keep_state(rogue_uses, page);
        return gate_write_syscalls(&(struct gate_domain){0}, page);
    }
    bool is_written =
        (which == PAGE_RETURN_STUB ? gate_write_stubs : gate_write_gates)(&connection);
    *tail = which == PAGE_CLIENT ? connection.client.tail : connection.server.tail;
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
        if (first[at] == RET)
            map->ret = at;
    }
    map->wrpkru = scan_find(first, PAGE_BYTES, 0, &kind);
    for (size_t at = 0; (at = scan_find(first, map->size, at, &kind)) < map->size; at++)
        map->is_wrpkru[at] = true;
    return map;
}
