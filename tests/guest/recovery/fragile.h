/*
 * A server that fails on request. tests/system/test_recovery.py lists this program in system.conf
 * under several names, each with its own policy.
 */
#pragma once

#include <pthread.h>

#include <chcore/process.h>
#include <chcore/service.h>

#define MS 1000000ULL

enum deed {
    TELL_PID,
    TELL_CALLS, /* how many calls this life has served, this one too */
    CRASH,
    EXIT,
    BLOCK,
    SPIN,
    SPIN_YIELDING,
    SPIN_CALLING,  /* on calls to "back" */
    WORK,          /* until the time `argument` */
    WORK_AND_REST, /* likewise, but it sleeps now and then */
    PASS_ON,       /* asks "back" to do `argument` */
};

int fragile_serve(const char *name);

extern struct service front, back;

static inline long ask(struct service *server, enum deed deed, uint64_t argument)
{
    return LINK_CALL(server, NULL, ipc_call_words(connection, deed, argument, 0, 0));
}

/* main.c. A call on a thread of its own. */
struct errand {
    struct service *server;
    enum deed deed;
    uint64_t argument;
    long result;
    pthread_t thread;
};

void errand_start(struct errand *errand);
long errand_finish(struct errand *errand);

/* Waits for the server if it is being restarted. */
struct process_entry describe(struct service *server);

/* Returns when the successor is ready. */
void kill_server(const char *name);
