/*
 * What a program uses of the CPU's state: the bits of <uapi/uses.h>. The last step of linking
 * decodes the program and writes them into one word of its file, and _start declares that word to
 * the kernel, which fits the program's gates to it. Without that step the word says "everything".
 * This header needs no other of libc's.
 */
#pragma once

#include <stdint.h>

#include <uapi/uses.h>

extern const uint32_t __chcore_uses;

/*
 * States the word, in one file of a program; the link step then leaves it alone. A program that
 * claims too little may leak its registers to the processes that it calls or serves.
 */
#define CHCORE_USES(bits) const uint32_t __chcore_uses = (bits)

/* Where libc's own word is. */
#define USES_WORD_SECTION ".chcore.uses"

/* Code here does not count, because it runs only in a program that has declared what it needs. */
#define USES_GUARDED_SECTION ".chcore.guarded"

struct uses_words {
    char text[160];
};

/* For example "xmm0-xmm1, x87", or "general registers only", or "everything". */
struct uses_words uses_in_words(uint32_t uses);
