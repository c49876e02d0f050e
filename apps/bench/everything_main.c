/* Both ends of `bench ipc kernel-kernel-everything`. The client's word is the server's name. */
#include <string.h>

#include <chcore/service.h>

#include "bench.h"
#include "delegate.h"
#include "helper.h"
#include "sampler.h"

/* The answers are exact, since an exception flag left set would make the case a rarer one. */
static void use_everything(void)
{
    static volatile double half = 0.5;
    static volatile long double quarter = 0.25L;
    static _Thread_local volatile int in_this_thread;
    struct process_info self = {0};

    in_this_thread++;
    half += half;
    quarter += quarter;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr());
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                     "pcmpeqb %%xmm\\n, %%xmm\\n\n"
                     ".endr"
                     :
                     :
                     : "xmm0", "xmm1");
    /* The kernel is asked whether there is AVX, since CPUID would count as a VM exit. */
    if (usys_cap_group_info(CAP_SELF, &self) >= 0 && self.uses & USES_AVX)
        __asm__ volatile("vcmptrueps %%ymm0, %%ymm0, %%ymm0; vzeroupper" : : : "xmm0");
}

static bool measure_case(const char *name, const char *word)
{
    struct helper server = {0};
    long error = service_connect(&server.connection, word, 0);

    if (error < 0)
        return complain("cannot connect to %s: %s", word, service_strerror(error));
    return measure_short(name, helper_time_calls, &server);
}

int main(int argc, char **argv)
{
    use_everything();
    if (argc > 1 && strcmp(argv[1], "--helper") == 0)
        return helper_main(argc - 2, argv + 2) ? 0 : 1;
    return run_delegated(argc, argv, measure_case);
}
