#include "gate.h"

#include <scan.h>

#include "templates.h"
#include "x87.h"

#define INT3 0xcc
#define KERNEL_PKRU 0

/* A page being written. */
struct writer {
    uint8_t *page;
    uintptr_t address;
    const uint64_t *fields;
    size_t piece; /* where the code that has yet to be scanned begins */
    size_t used;
    unsigned wrpkrus; /* in that piece */
};

/* The templates that change keys. */
struct crossings {
    const struct gate_template *call, *back, *reply, *into_kernel, *out_of_kernel;
};

static struct crossings crossings = {&template_call, &template_return, &template_reply,
                                     &template_into_kernel, &template_out_of_kernel};

void gate_give_up_isolation(void)
{
    crossings =
        (struct crossings){&template_direct_call, &template_direct_return, &template_direct_reply,
                           &template_direct_into_kernel, &template_direct_out_of_kernel};
}

static size_t size_of(const struct gate_template *code)
{
    return code->end - code->start;
}

static struct writer begin(void *page, uintptr_t address, const uint64_t *fields)
{
    __builtin_memset(page, INT3, GATE_PAGE_BYTES);
    return (struct writer){.page = page, .address = address, .fields = fields};
}

static void emit(struct writer *out, const struct gate_template *from)
{
    __builtin_memcpy(out->page + out->used, gate_code + from->start, size_of(from));
    for (unsigned i = from->first_hole; i < from->end_hole; i++) {
        const struct gate_hole *hole = &gate_holes[i];
        size_t end = out->used + hole->end - from->start;
        uint64_t value = hole->field == FIELD_ALWAYS_FNINIT ? x87_keeps_old_pointers()
                                                            : out->fields[hole->field];

        if (hole->kind == HOLE_RELATIVE)
            value -= out->address + end;
        if (hole->kind == HOLE_64)
            __builtin_memcpy(out->page + end - 8, &value, 8);
        else if (hole->kind == HOLE_8)
            out->page[end - 1] = (uint8_t)value;
        else
            __builtin_memcpy(out->page + end - 4, &value, 4);
    }
    out->used += size_of(from);
    out->wrpkrus += from->wrpkrus;
}

/* The templates' own WRPKRUs are always there, so any further finding is an accident. */
static bool is_clean(const struct writer *out)
{
    size_t size = out->used + SCAN_SEQUENCE_BYTES;
    unsigned found = 0;
    enum forbidden kind;

    for (size_t at = out->piece; (at = scan_find(out->page, size, at, &kind)) < size; at++)
        found++;
    return found == out->wrpkrus;
}

/* Ends one piece of code and begins another. No sequence starts in the INT3s between them. */
static bool emit_at(struct writer *out, size_t offset, const struct gate_template *from)
{
    if (out->used + SCAN_SEQUENCE_BYTES > offset || !is_clean(out))
        return false;
    out->piece = out->used = offset;
    out->wrpkrus = 0;
    emit(out, from);
    return true;
}

static void describe(const struct gate_connection *connection, uint64_t *fields)
{
    const struct gate_end *client = &connection->client;
    const struct gate_end *server = &connection->server;
    /* A gate that changes no key clears no register either. */
    uintptr_t entry = server->entry + (crossings.call->wrpkrus ? 0 : size_of(&template_reset_x87));

    fields[FIELD_INDEX] = connection->index_word;
    fields[FIELD_CLIENT_RECORDS] = client->records;
    fields[FIELD_CLIENT_LINK] = client->endpoint + 1;
    fields[FIELD_CLIENT_PKRU] = client->pkru;
    fields[FIELD_SERVER_RECORDS] = server->records;
    fields[FIELD_SERVER_LINK] = server->endpoint + 1;
    fields[FIELD_SERVER_PKRU] = server->pkru;
    fields[FIELD_SERVER_ENTRY] = entry;
    fields[FIELD_ENTRY_TO_RECORDS] = server->records - entry;
    fields[FIELD_COUNTER] = RECORD_CALLS + sizeof(uint64_t) * server->endpoint;
    fields[FIELD_BADGE] = connection->badge_word;
    fields[FIELD_HANDLER] = connection->handler_word;
    fields[FIELD_BUSY_RESULT] = (uint64_t)connection->busy_result;
}

static bool draw_token(uint64_t *token, uint64_t *pkru)
{
    uint32_t tail;

    if (!gate_draw_token(token) || !gate_draw_tail(&tail))
        return false;
    *pkru |= (uint64_t)tail << 32;
    return true;
}

static bool draw_tokens(uint64_t *fields)
{
    return draw_token(&fields[FIELD_TOKEN_IN], &fields[FIELD_SERVER_PKRU]) &&
           draw_token(&fields[FIELD_TOKEN_OUT], &fields[FIELD_CLIENT_PKRU]);
}

static bool finish_gate(struct writer *out, const struct gate_end *end,
                        const struct gate_template *clear, const struct gate_template *body)
{
    if (!end->keep_registers && body->wrpkrus) {
        emit(out, &template_clear_vectors);
        emit(out, clear);
    }
    emit(out, body);
    return is_clean(out);
}

/* The kernel clears the general registers, and never touches the others. */
static void emit_to_kernel(struct writer *out, const struct gate_end *end,
                           const struct gate_template *body)
{
    if (!end->keep_registers)
        emit(out, &template_clear_vectors);
    emit(out, body);
}

static bool finish_stub(struct writer *out, const struct gate_end *end, uint64_t *fields)
{
    fields[FIELD_SYSCALL_NUMBER] = end->stub_number;
    fields[FIELD_SYSCALL_PAGE] = end->syscall_page;
    emit_to_kernel(out, end, &template_stub);
    return is_clean(out);
}

static struct writer begin_client(void *page, const struct gate_end *end, const uint64_t *fields)
{
    struct writer out = begin(page, end->entry, fields);

    emit(&out, end->ignores_sse_control ? &template_save_x87_control : &template_save_control);
    return out;
}

static struct writer begin_server(void *page, const struct gate_end *end, const uint64_t *fields)
{
    struct writer out = begin(page, end->entry, fields);

    emit(&out, &template_reset_x87);
    emit(&out, &template_run_handler);
    emit(&out, &template_take_result);
    return out;
}

bool gate_write_gates(const struct gate_connection *connection, void *client_page,
                      void *server_page)
{
    uint64_t fields[FIELD_COUNT] = {0};

    describe(connection, fields);
    if (!connection->is_specimen && !draw_tokens(fields))
        return false;
    struct writer client = begin_client(client_page, &connection->client, fields);
    struct writer server = begin_server(server_page, &connection->server, fields);
    return finish_gate(&client, &connection->client, &template_clear_caller, crossings.call) &&
           finish_gate(&server, &connection->server, &template_clear_callee, crossings.back);
}

bool gate_write_reply(const struct gate_connection *connection, const struct gate_kernel *kernel,
                      void *server_page)
{
    uint64_t fields[FIELD_COUNT] = {
        [FIELD_KERNEL_ENTRY] = kernel->entry,
        [FIELD_DOMAIN_ID] = kernel->domain_id,
        [FIELD_REPLY_GATE] = connection->server.entry + REPLY_GATE,
        [FIELD_SERVER_ENDPOINT] = connection->server.endpoint,
    };

    describe(connection, fields);
    fields[FIELD_CLIENT_PKRU] = KERNEL_PKRU;
    if (!draw_token(&fields[FIELD_TOKEN_OUT], &fields[FIELD_CLIENT_PKRU]))
        return false;
    struct writer out = begin_server(server_page, &connection->server, fields);
    emit_to_kernel(&out, &connection->server, &template_reply_head);
    return emit_at(&out, REPLY_GATE, crossings.reply) && is_clean(&out);
}

bool gate_write_stubs(const struct gate_connection *connection, void *client_page,
                      void *server_page)
{
    uint64_t fields[FIELD_COUNT] = {0};

    describe(connection, fields);
    struct writer client = begin_client(client_page, &connection->client, fields);
    struct writer server = begin_server(server_page, &connection->server, fields);
    return finish_stub(&client, &connection->client, fields) &&
           finish_stub(&server, &connection->server, fields);
}

static bool finish_syscall_page(struct writer *out)
{
    return emit_at(out, SYSCALL_PAGE_END_CALL, &template_restore_caller) && is_clean(out);
}

bool gate_write_domain_syscalls(const struct gate_domain *domain, void *page)
{
    uint64_t fields[FIELD_COUNT] = {
        [FIELD_INDEX] = domain->index_word,          [FIELD_CLIENT_WORD] = domain->own_word,
        [FIELD_CLIENT_PKRU] = domain->pkru,          [FIELD_SERVER_PKRU] = KERNEL_PKRU,
        [FIELD_KERNEL_ENTRY] = domain->kernel.entry, [FIELD_DOMAIN_ID] = domain->kernel.domain_id,
    };

    if (!draw_tokens(fields))
        return false;
    struct writer out = begin(page, domain->syscall_page, fields);
    emit(&out, &template_syscall_head);
    emit(&out, crossings.into_kernel);
    return emit_at(&out, SYSCALL_PAGE_OUT, crossings.out_of_kernel) && finish_syscall_page(&out);
}

bool gate_write_ring3_syscalls(void *page)
{
    const uint64_t fields[FIELD_COUNT] = {0};
    struct writer out = begin(page, 0, fields);

    emit(&out, &template_syscall_ring3);
    return finish_syscall_page(&out);
}

size_t gate_syscall_last_jump(void)
{
    const size_t jump_and_ud2 = 5;

    return SYSCALL_PAGE_OUT + size_of(crossings.out_of_kernel) - jump_and_ud2;
}

size_t gate_server_tail(void)
{
    return size_of(&template_reset_x87) + size_of(&template_run_handler);
}
