#include "memory/limit.h"
#include "base/limits.h"

long memory_check_limit(size_t size)
{
    struct process_info info = {0};

    if (!process_limits.soft[RLIMIT_AS] && !process_limits.soft[RLIMIT_DATA])
        return 0;
    usys_cap_group_info(CAP_SELF, &info);
    size += info.promised_bytes;
    return size > soft_limit(RLIMIT_AS) || size > soft_limit(RLIMIT_DATA) ? -ENOMEM : 0;
}
