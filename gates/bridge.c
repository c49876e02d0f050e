/* Writes the gate between two spaces, which bridge.inc explains. */
#include "writer.h"

#define CHANGE_VIEW_BYTES 10
#define MIDDLE (PAGE_BYTES / 2)

/* The exit has no relative hole, so it is written in the middle and then moved to the end. */
static bool write_page(struct writer out, unsigned landing, unsigned exit, uint64_t *exit_address)
{
    __builtin_memset(out.page, INT3, PAGE_BYTES);
    if (!writer_add(&out, landing))
        return false;
    out.at = MIDDLE;
    if (!writer_add(&out, exit))
        return false;
    size_t size = out.at - MIDDLE;
    __builtin_memcpy(out.page + PAGE_BYTES - size, out.page + MIDDLE, size);
    __builtin_memset(out.page + MIDDLE, INT3, size);
    *exit_address = out.address + PAGE_BYTES - size;
    return true;
}

bool gate_write_bridge(struct gate_connection *connection)
{
    const struct gate_end *from = &connection->client, *to = &connection->server;
    uint64_t fields[FIELD_COUNT] = {
        [CLIENT(VIEW)] = from->view,
        [SERVER(VIEW)] = to->view,
        [FIELD_VIEW_BACK] = to->bridge + PAGE_BYTES - CHANGE_VIEW_BYTES,
    };
    uint64_t keys = ALWAYS | (from->pkru || to->pkru ? WITH_KEYS : WITHOUT_KEYS);
    struct writer client, server;

    if (!writer_begin(connection, fields, &client, &server) ||
        !(connection->is_specimen || writer_draw_tokens(fields)))
        return false;
    client.conditions ^= IN_RING_3 | ACROSS_SPACES;
    server.conditions ^= IN_RING_3 | ACROSS_SPACES;
    return write_page((struct writer){from->bridge_page, from->bridge, fields, keys, 0},
                      PART_CLIENT_LANDING, PART_CLIENT_EXIT, &fields[CLIENT(BRIDGE_EXIT)]) &&
           write_page((struct writer){to->bridge_page, to->bridge, fields, keys, 0},
                      PART_SERVER_LANDING, PART_SERVER_EXIT, &fields[SERVER(BRIDGE_EXIT)]) &&
           writer_add(&client, PART_CALL) && writer_add(&server, PART_RETURN);
}
