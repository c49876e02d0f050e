#include "base/given.h"

#include "base/limits.h"
#include "base/local.h"

uintptr_t main_thread_area;
struct start_limits process_limits;

static bool first_process;

void become_first_process(void)
{
    first_process = true;
}

bool is_first_process(void)
{
    return first_process;
}

cap_t boot_archive_cap(uint32_t archive)
{
    return (first_process ? CAP_FIRST_GIVEN : CAP_PROCMGR + 1) + (cap_t)archive;
}
