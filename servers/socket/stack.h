/*
 * The connection to the TCP/IP server. If that dies or breaks the protocol, every socket is marked
 * lost and its waiters are woken; the next socket to be opened looks for a new one.
 */
#pragma once

#include <chcore/proto/tcpip.h>

#include "table.h"

/* Valid for any socket that is not lost. */
extern ipc_struct_t stack;

/* 0 if `stack` is usable, connecting if need be, without the lock; otherwise an error. */
int stack_require(void);

/* Takes in the events of a call that gave `status`, and gives the operation's own result. */
long stack_outcome(long status, struct tcpip_reply *reply);

/* Gives up on a stack whose answer made no sense, and gives -ENETDOWN. */
int stack_lose(void) __attribute__((cold));

#define STACK_CALL(name, request, reply, payload) \
    stack_outcome(tcpip_call_##name(&stack, request, reply, payload), reply)

/* The thread that waits in the stack for the events that no call brings back. */
_Noreturn void stack_watch(void);
