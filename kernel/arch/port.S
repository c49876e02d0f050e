/* All of the kernel's port I/O. The monitor allows it at these sites and nowhere else. */
    .text

.macro PORT name, instruction:vararg
    .globl \name
\name:
    mov %edi, %edx
    mov %esi, %eax
    .globl \name\()_site
\name\()_site:
    \instruction
    .pushsection .sites.port, "a"
    .quad \name\()_site
    .popsection
    ret
.endm

PORT inb, in %dx, %al
PORT inl, in %dx, %eax
PORT outb, out %al, %dx
PORT outw, out %ax, %dx

    .section .note.GNU-stack, "", @progbits
