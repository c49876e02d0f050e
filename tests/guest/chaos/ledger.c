#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "chaos.h"

#define TEXT_BYTES sizeof(accounts->last_trouble)

static struct service ledger = SERVICE("chaos", 0);
static struct account accounts[JOB_COUNT];
static struct lock accounts_lock;

static const ipc_struct_t *connection(void)
{
    const ipc_struct_t *found = service_get(&ledger);

    if (!found)
        abort();
    return found;
}

long report(enum job job, enum report kind, uint64_t number)
{
    long result = ipc_call_words(connection(), job, kind, number, 0);

    if (result < 0)
        exit(1); /* the run is over */
    return result;
}

void report_text(enum job job, enum report kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(ipc_get_msg_data(ipc_create_msg(connection(), TEXT_BYTES)), TEXT_BYTES, format,
              arguments);
    va_end(arguments);
    report(job, kind, 0);
}

static long note(uint64_t job, uint64_t kind, uint64_t number, uint64_t w3 __unused, badge_t badge)
{
    struct account *account = &accounts[job % JOB_COUNT];
    const char *text = ipc_get_msg_data(ipc_get_msg(badge));

    if (kind == REPORT_WRONG)
        give_up("%.*s", (int)TEXT_BYTES, text);
    lock_acquire(&accounts_lock);
    if (kind == REPORT_DONE) {
        account->done++;
        account->last_done = number;
    } else if (kind == REPORT_TROUBLE) {
        account->troubles++;
        snprintf(account->last_trouble, TEXT_BYTES, "%.*s", (int)TEXT_BYTES - 1, text);
    }
    long last = (long)account->last_done;
    lock_release(&accounts_lock);
    return last;
}

long ledger_open(void)
{
    return service_register(ledger.name, note, IPC_KEEP_AUTHORITY, NULL);
}

struct account ledger_read(enum job job)
{
    lock_acquire(&accounts_lock);
    struct account account = accounts[job];
    lock_release(&accounts_lock);
    return account;
}
