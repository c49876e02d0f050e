/* What the servers use of <chcore/slot.h>, which threads.c provides on the host. */
#pragma once

#include <uapi/types.h>

const struct process_page *process_page(void);
uintptr_t thread_area(void);
uint32_t thread_index(void);
deadline_t clock_now(void);
