/* Never linked: the build lifts these strings into offsets.h, which the .S files include. */
#include <arch/cpu.h>

#define OFFSET(name, Type, member) \
    __asm__ volatile(".string \"\\n#define " #name " %c0\"" : : "i"(offsetof(Type, member)))

void offsets(void);
void offsets(void)
{
    OFFSET(CPU_MODE, struct cpu, mode);
    OFFSET(CPU_CALLER, struct cpu, caller);
    OFFSET(CPU_EXIT_PKRU, struct cpu, exit_pkru);
    OFFSET(CPU_OUT_ENTRY, struct cpu, out_entry);
    OFFSET(CPU_OUT_ENTRY_ALIAS, struct cpu, out_entry_alias);
    OFFSET(CPU_BLOCK, struct cpu, block);
    OFFSET(ENTRY_KERNEL_ROOT, struct entry_page, kernel_root);
    OFFSET(ENTRY_RIP, struct entry_page, rip);
    OFFSET(ENTRY_PKRU, struct entry_page, pkru);
    OFFSET(ENTRY_IS_IN_VIEW, struct entry_page, is_in_view);
    OFFSET(ENTRY_SPACE, struct entry_page, space);
    OFFSET(ENTRY_FRAME, struct entry_page, frame);
    OFFSET(TRAP_STACK_FRAME, struct trap_stack, frame);
    OFFSET(FRAME_R11, struct trap_frame, r11);
    OFFSET(FRAME_R10, struct trap_frame, r10);
    OFFSET(FRAME_RDX, struct trap_frame, rdx);
    OFFSET(FRAME_RCX, struct trap_frame, rcx);
    OFFSET(FRAME_RAX, struct trap_frame, rax);
    OFFSET(FRAME_VECTOR, struct trap_frame, vector);
    OFFSET(FRAME_IRET, struct trap_frame, iret);
}
