/* The real <chcore/ipc.h>, except that a call is a function of system.c. */
#pragma once

#define ipc_call_words ipc_call_words_in_the_guest
#include "libc/include/chcore/ipc.h"
#undef ipc_call_words

long ipc_call_words(const ipc_struct_t *connection, uint64_t w0, uint64_t w1, uint64_t w2,
                    uint64_t w3);
