/* The kernel's port I/O and x2APIC accesses. The monitor allows them at these sites only. */
    .text

.macro SITE name, instruction:vararg
    .globl \name\()_site
\name\()_site:
    \instruction
    .pushsection .sites.port, "a"
    .quad \name\()_site
    .popsection
.endm

.macro PORT name, instruction:vararg
    .globl \name
\name:
    mov %edi, %edx
    mov %esi, %eax
    SITE \name, \instruction
    ret
.endm

PORT inb, in %dx, %al
PORT inl, in %dx, %eax
PORT outb, out %al, %dx
PORT outw, out %ax, %dx

    .globl x2apic_read, x2apic_write
x2apic_read:
    mov %edi, %ecx
    SITE x2apic_read, rdmsr
    ret

x2apic_write:
    mov %edi, %ecx
    mov %esi, %eax
    shld $32, %rsi, %rdx
    mfence /* This WRMSR does not serialize, so an IPI could overtake the stores that it is about. */
    lfence
    SITE x2apic_write, wrmsr
    ret
