/* What the kernel says of the machine and of this process, for cases to compare. */
#pragma once

#include <cases.h>
#include <chcore/syscall.h>

static inline struct system_info system_now(void)
{
    struct system_info info = {0};

    CHECK_EQ(usys_system_info(&info), 0);
    return info;
}

static inline struct process_info own_info(void)
{
    struct process_info info = {0};

    CHECK_EQ(usys_cap_group_info(CAP_SELF, &info), 0);
    return info;
}
