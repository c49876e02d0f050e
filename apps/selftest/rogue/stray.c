/* Holds one memory domain for reading, and reaches beyond that. Status 0 means that it could. */
#include <pthread.h>
#include <stdlib.h>

#include <chcore/epk.h>

#include "stray.h"

#define BOTH (PROT_READ | PROT_WRITE)
#define DOMAINS (2 * EPK_KEYS)
#define STATUS_NOT_SET_UP 2

static int ids[DOMAINS];
static volatile int *words[DOMAINS];
static bool is_control;

static void touch(int index, int prot)
{
    if (is_control)
        domain_begin(ids[index], prot);
    if (prot & PROT_WRITE)
        *words[index] = 1;
    else
        (void)*words[index];
}

static void *read_first(void *unused)
{
    touch(0, PROT_READ);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc < 2 || alloc_domains(DOMAINS, ids) < 0)
        return STATUS_NOT_SET_UP;
    is_control = argc > 2;
    for (int i = 0; i < DOMAINS; i++) {
        words[i] = domain_mmap(ids[i], NULL, sizeof(int), BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
        if (words[i] == MAP_FAILED || domain_begin(ids[i], BOTH) < 0)
            return STATUS_NOT_SET_UP;
        *words[i] = i; /* so that the page is there, and only a key or a root table hides it */
        domain_end(ids[i]);
    }

    domain_begin(ids[0], PROT_READ);
    switch (strtol(argv[1], NULL, 10)) {
    case STRAY_READ_WHILE_MIXED:
        domain_begin(ids[EPK_KEYS], BOTH);
        *words[EPK_KEYS] = *words[0];
        /* fall through */
    case STRAY_READ_NEIGHBOUR:
        touch(1, PROT_READ);
        return 0;
    case STRAY_READ_SAME_KEY:
        touch(EPK_KEYS, PROT_READ);
        return 0;
    case STRAY_WRITE_READ_ONLY:
        touch(0, BOTH);
        return 0;
    case STRAY_READ_AFTER_END:
        domain_end(ids[0]);
        touch(0, PROT_READ);
        return 0;
    case STRAY_READ_FROM_THREAD:
        return pthread_create(&thread, NULL, read_first, NULL) || pthread_join(thread, NULL)
                   ? STATUS_NOT_SET_UP
                   : 0;
    default:
        return STATUS_NOT_SET_UP;
    }
}
