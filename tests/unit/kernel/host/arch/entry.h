/* On the host, leaving the kernel goes back to the test. */
#pragma once

#include_next <arch/entry.h>

_Noreturn void host_exit_call(uint64_t result);

#undef exit_call
#define exit_call(routine, to, rip, rsp, a, b, c, d) \
    ((void)(to), (void)(rip), (void)(rsp), (void)(b), (void)(c), (void)(d), host_exit_call(a))

#undef exit_change_view
#undef exit_forget_out_page
#define exit_change_view(view) ((void)(view))
#define exit_forget_out_page() tlb_forget_out_page()
