/*
 * What a program's code does with the CPU's state beyond the general registers. Its gates are
 * tailored to this: they wipe only what it can write, and reset only what it depends on. So a
 * program that claims too little can leak its own data or be given a wrong rounding mode, and
 * cannot harm any other. Assembly includes this.
 */
#pragma once

#define USES_XMM(number) (1 << (number)) /* writes that register, or the YMM register around it */
#define USES_ALL_XMM 0xffff
#define USES_AVX 0x10000         /* writes the upper half of a YMM register */
#define USES_SSE_MATH 0x20000    /* computes as MXCSR says, and sets its exception flags */
#define USES_SSE_CONTROL 0x40000 /* reads or sets MXCSR itself */
#define USES_X87 0x80000         /* runs any x87 or MMX instruction, or saves that unit's state */
#define USES_FS 0x100000         /* has thread-local variables, which it reaches through FS */
#define USES_EVERYTHING 0x1fffff
