#include <arch/cpu.h>
#include <arch/smp.h>

void smp_await_errands(void)
{
    for (;;) {
        while (!this_cpu->errand)
            cpu_relax();
        this_cpu->errand();
        this_cpu->errand = NULL;
    }
}

void smp_run_on_each(void (*function)(void))
{
    function();
    for_each_cpu(cpu) {
        if (cpu == this_cpu->self)
            continue;
        cpu->errand = function;
        while (cpu->errand)
            cpu_relax();
    }
}

void smp_release(void (*function)(void))
{
    for_each_cpu(cpu)
        if (cpu != this_cpu->self)
            cpu->errand = function;
}
