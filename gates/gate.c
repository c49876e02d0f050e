#include <scan.h>

#include "writer.h"
#include "x87.h"

static const uint64_t no_fields[FIELD_COUNT];

static void copy_piece(struct writer *out, const struct gate_piece *piece)
{
    __builtin_memcpy(out->page + out->at, gate_code + piece->start, piece[1].start - piece->start);
    for (unsigned i = piece->first_hole; i < piece[1].first_hole; i++) {
        const struct gate_hole *hole = &gate_holes[i];
        size_t end = out->at + hole->end - piece->start;
        size_t size = hole->kind == HOLE_RELATIVE ? 4 : hole->kind;
        uint64_t value = hole->field == FIELD_ALWAYS_FNINIT ? x87_keeps_old_pointers()
                                                            : out->fields[hole->field];

        if (hole->kind == HOLE_RELATIVE)
            value -= out->address + end;
        __builtin_memcpy(out->page + end - size, &value, size);
    }
    out->at += piece[1].start - piece->start;
}

bool writer_add(struct writer *out, unsigned part)
{
    size_t at = out->at > SCAN_SEAM_BYTES ? out->at - SCAN_SEAM_BYTES : 0;
    int switches = 0;
    enum forbidden kind;

    for (const struct gate_piece *piece = gate_pieces; piece->conditions; piece++) {
        if (piece->part == part && (piece->conditions & out->conditions)) {
            copy_piece(out, piece);
            switches += piece[1].first_switch - piece->first_switch;
        }
    }
    /* The templates' own switches are always there, so any further finding is an accident. */
    size_t end = out->at < PAGE_BYTES ? out->at + SCAN_SEAM_BYTES : PAGE_BYTES;
    for (; (at = scan_find(out->page, end, at, &kind)) < end; at++)
        switches--;
    return switches == 0;
}

static bool write_head(struct gate_end *end, uint64_t *fields, uint64_t ring, unsigned part,
                       struct writer *out)
{
    uint64_t uses = end->uses | ALWAYS;

    __builtin_memset(end->page, INT3, PAGE_BYTES);
    *out = (struct writer){end->page, end->entry, fields,
                           uses | ring | (end->keep_registers ? 0 : WIPES(uses)), 0};
    bool is_clean = writer_add(out, part);
    end->tail = (uint32_t)out->at;
    return is_clean;
}

static void describe_end(const struct gate_end *end, uint64_t *fields)
{
    fields[PKRU] = end->pkru;
    fields[RECORDS] = end->records;
    fields[LINK] = end->endpoint + 1;
}

bool writer_begin(struct gate_connection *connection, uint64_t fields[FIELD_COUNT],
                  struct writer *client, struct writer *server)
{
    const struct gate_end *end = &connection->server;
    uint64_t ring = connection->index_word ? IN_RING_0 : IN_RING_3;

    describe_end(&connection->client, fields + CLIENT(0));
    describe_end(end, fields + SERVER(0));
    fields[FIELD_INDEX] = connection->index_word;
    fields[FIELD_SERVER_ENTRY] = end->entry;
    fields[FIELD_ENTRY_TO_RECORDS] = end->records - end->entry;
    fields[FIELD_COUNTER] = RECORD_CALLS + sizeof(uint64_t) * end->endpoint;
    fields[FIELD_BADGE] = connection->badge_word;
    fields[FIELD_HANDLER] = connection->handler_word;
    fields[FIELD_BUSY_RESULT] = (uint64_t)connection->busy_result;
    fields[FIELD_KEEP_STATE] = connection->client.syscall_page + SYSCALL_PAGE_KEEP_STATE;
    return write_head(&connection->client, fields, ring, PART_CLIENT_HEAD, client) &&
           write_head(&connection->server, fields, ring, PART_SERVER_HEAD, server);
}

bool writer_draw_tokens(uint64_t fields[FIELD_COUNT])
{
    /* The child of a fork may have its records out of a gate's reach. The kernel then calls it. */
    if ((int32_t)fields[FIELD_ENTRY_TO_RECORDS] != (int64_t)fields[FIELD_ENTRY_TO_RECORDS])
        return false;
    for (uint64_t *end = fields; end <= fields + SERVER(0); end += END_FIELDS) {
        uint32_t tail;
        if (!gate_draw_token(&end[TOKEN]) || !gate_draw_tail(&tail))
            return false;
        end[PKRU] |= (uint64_t)tail << 32;
    }
    return true;
}

static bool add_stub(struct writer *out, const struct gate_end *end, uint64_t *fields)
{
    fields[FIELD_NUMBER] = end->stub_number;
    fields[FIELD_SYSCALL_PAGE] = end->syscall_page;
    return writer_add(out, PART_STUB);
}

bool gate_write_stubs(struct gate_connection *connection)
{
    uint64_t fields[FIELD_COUNT] = {0};
    struct writer client, server;

    return writer_begin(connection, fields, &client, &server) &&
           add_stub(&client, &connection->client, fields) &&
           add_stub(&server, &connection->server, fields);
}

bool gate_write_gates(struct gate_connection *connection)
{
    uint64_t fields[FIELD_COUNT] = {0};
    struct writer client, server;

    return writer_begin(connection, fields, &client, &server) &&
           (connection->is_specimen || writer_draw_tokens(fields)) &&
           writer_add(&client, PART_CALL) && writer_add(&server, PART_RETURN);
}

bool gate_write_syscalls(const struct gate_domain *domain, uint8_t *page)
{
    __builtin_memset(page, INT3, SYSCALL_PAGE_KEEP_STATE);
    if (!domain)
        return writer_add(&(struct writer){page, 0, no_fields, IN_RING_3, 0}, PART_SYSCALL);

    uint64_t fields[FIELD_COUNT] = {
        [CLIENT(PKRU)] = domain->pkru,      [CLIENT(RECORDS)] = domain->own_word,
        [FIELD_INDEX] = domain->index_word, [FIELD_SERVER_ENTRY] = domain->kernel_entry,
        [FIELD_NUMBER] = domain->number,
    };
    struct writer in = {page, domain->syscall_page, fields, IN_RING_0, 0};
    struct writer out = {page, domain->syscall_page, fields, IN_RING_0, SYSCALL_PAGE_OUT};
    return writer_draw_tokens(fields) && writer_add(&in, PART_SYSCALL) &&
           writer_add(&out, PART_SYSCALL_OUT);
}

void gate_write_keep_state(uint32_t uses, uint8_t *page)
{
    struct writer out = {page, 0, no_fields, uses | ALWAYS, SYSCALL_PAGE_KEEP_STATE};

    __builtin_memset(page + out.at, INT3, PAGE_BYTES - out.at);
    writer_add(&out, PART_KEEP_STATE);
}
