/* The calls that the server offers. <chcore/interface.h> makes both sides' code from this list. */
#pragma once

#include <chcore/interface.h>

struct skeleton_number {
    int64_t value;
};

/* add: adds to the server's total, and gives the new total. */
#define SKELETON_CALLS(CALL) CALL(skeleton, add, struct skeleton_number, struct skeleton_number)
IPC_INTERFACE(skeleton, SKELETON_CALLS)
