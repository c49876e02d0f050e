/*
 * Recording what happens to processes. Calls are reported by the server's libc, which wraps its
 * handler only when tracing is on: so gates stay gates, and with tracing off no call pays anything.
 */
#pragma once

#include <object/cap_group.h>
#include <uapi/trace.h>

#define TRACE_BYTES 0x1000000

/* At boot, with TRACE_BYTES at `memory`. Until then nothing is recorded. */
void trace_begin(void *memory);

void trace(enum trace_kind kind, const struct cap_group *group, int detail, uint64_t a, uint64_t b);
