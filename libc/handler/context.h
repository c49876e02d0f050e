/* Between the kernel's frame and what a handler is shown. */
#pragma once

#include <signal.h>

#include <uapi/upcall.h>

void context_from_frame(ucontext_t *context, struct upcall_frame *frame);
void context_to_frame(const ucontext_t *context, struct upcall_frame *frame);

/* The signal that a fault stands for. */
siginfo_t describe_fault(const struct upcall_frame *frame);
