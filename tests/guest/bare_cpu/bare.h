/*
 * A kernel of a few lines, for questions about the CPU alone. It prints what happens, and
 * tests/system/test_bochs.py knows what should. Interrupts are always off.
 */
#pragma once

#define KERNEL_CODE 0x08
#define KERNEL_DATA 0x10
#define USER_CODE 0x1b
#define USER_DATA 0x23
#define TASK 0x28

/* Low memory is mapped to itself, for both rings and with key 0. Above it is the page on trial. */
#define TARGET 0x40000000
#define NO_FAULT (-1)

#ifndef __ASSEMBLER__
#include <stdint.h>

#define READ_CR(number)                                             \
    ({                                                              \
        uint64_t value_;                                            \
        __asm__ volatile("mov %%cr" #number ", %0" : "=r"(value_)); \
        value_;                                                     \
    })
#define WRITE_CR(number, value) \
    __asm__ volatile("mov %0, %%cr" #number : : "r"((uint64_t)(value)) : "memory")

typedef void routine(void);

extern uint64_t pdpt[512], gdt[7];
extern uint32_t tss[26];
extern int64_t undefined_at; /* where the last undefined opcode was said to be */

void print(const char *text);
/* A space, and then the number. */
void print_number(int64_t number);

/*
 * Makes one access to TARGET in `ring` under `pkru`, and gives the page fault's error code, or
 * NO_FAULT. It first makes the same access `rehearsals` times with every right.
 */
int64_t attempt(uint64_t ring, routine *access, uint64_t pkru, uint64_t rehearsals);
routine access_read, access_write, access_push, access_pop, access_fill, access_copy, access_fetch;
routine cause_exception, cause_nmi;
routine on_page_fault, on_undefined, broken_handler;

void try_keys(void);
void try_vmx(void);
_Noreturn void bare_main(void);
#endif
