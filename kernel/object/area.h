/* Thread areas (see uapi/layout.h): a thread's stack, record, locals and buffers in one process. */
#pragma once

#include <object/connection.h>

/* GS's base in ring 3 is the thread's offset plus this, so that 0 leads to no area. */
#define GS_BIAS AREA_BYTES

static inline uintptr_t area_base(const struct cap_group *group, uint32_t index)
{
    return group->areas + ((uintptr_t)index << AREA_SHIFT);
}

static inline bool area_holds(const struct cap_group *group, uintptr_t address)
{
    return address - group->areas < (uint64_t)MAX_THREADS << AREA_SHIFT;
}

/* The record, made at the expense of `payer` if need be; NULL for want of memory. */
struct call_record *area_record(struct cap_group *group, struct account *payer, uint32_t index);

/*
 * Maps the absent page at `address`, which area_holds. -EFAULT for a guard, or -ENOMEM. What the
 * running thread touches in its own area is charged to its home, whichever process it is in.
 */
long area_fill(struct cap_group *group, uintptr_t address);

void area_release_record(struct cap_group *group, uint32_t index);

/* Dead processes that may still have records. The sweep frees those that no thread needs. */
extern struct list area_remains;
void area_sweep_remains(void);

/* Before a thread's index, or an endpoint's number, can be used again. */
void area_clear_everywhere(uint32_t index);
void area_forget_endpoint(const struct endpoint *end);
