/* What the first CPU and the others both do on their way to C. */
#include <arch/layout.h>
#include <arch/x86.h>

#define PHYSICAL(symbol) (symbol - KERNEL_BASE)

/* Protection and paging go on at once: there is no 32-bit segment for a CPU to pass through. */
.macro START_PAGING
    mov $CR4_PAE, %eax
    mov %eax, %cr4
    mov $PHYSICAL(boot_root), %eax
listed_boot_root_\@:
    mov %eax, %cr3
    mov $MSR_EFER, %ecx
    mov $EFER_AT_BOOT, %eax
    xor %edx, %edx
    wrmsr
    mov $CR0_AT_BOOT, %eax
    mov %eax, %cr0
.endm

.macro LOAD_SEGMENTS
    mov $SELECTOR_KERNEL_DATA, %eax
    mov %eax, %ss
    xor %eax, %eax
    .irp segment, ds, es, fs, gs
    mov %eax, %\segment
    .endr
.endm
