/*
 * Who holds a lock that processes may share. The thread of a fork's child has the index of the
 * thread that forked, so the name holds the process too.
 */
#pragma once

#include "base/local.h"

#define OWNER_THREAD_BITS 11

static inline uint32_t owner_self(void)
{
    return process_page()->pid << OWNER_THREAD_BITS | thread_owner_id();
}

/* A child may unlock what it inherited, as the handlers of pthread_atfork do. */
static inline bool owner_may_unlock(uint32_t owner)
{
    return owner % (1u << OWNER_THREAD_BITS) == thread_owner_id();
}
