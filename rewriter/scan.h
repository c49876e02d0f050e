/*
 * Finds the instructions that a domain must never be able to run and that nothing can trap cheaply.
 *
 * A jump can land on any byte, so the scanner needs no decoder: it looks for opcode bytes at every
 * offset, whatever prefixes precede them. It has no dependencies, and the kernel trusts it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum forbidden {
    FORBIDDEN_WRPKRU,
    FORBIDDEN_MOV_CR3,
    FORBIDDEN_INVLPG,
    FORBIDDEN_INVPCID,
    FORBIDDEN_INVLPGB,
    FORBIDDEN_VMFUNC,
};

/* Every sequence is told by this many bytes, so a seam needs one fewer from each side. */
#define SCAN_SEQUENCE_BYTES 3
#define SCAN_SEAM_BYTES (SCAN_SEQUENCE_BYTES - 1)

/* The offset of the first sequence that starts at or after `from`, or `size` if there is none. */
size_t scan_find(const uint8_t *code, size_t size, size_t from, enum forbidden *kind);

struct scan_summary {
    size_t first; /* as scan_find gives from 0 */
    enum forbidden kind;
    bool may_use_mxcsr; /* FXSAVE, FXRSTOR, LDMXCSR or STMXCSR, at any offset */
};

/* All that the kernel needs to know of some code, in one pass. */
struct scan_summary scan_summarize(const uint8_t *code, size_t size);

const char *scan_name(enum forbidden kind);
