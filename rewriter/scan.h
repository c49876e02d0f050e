/*
 * Finds the instructions that some placement forbids, because nothing can trap them cheaply. Each
 * finding says which kind it is.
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
    FORBIDDEN_XSETBV,
    FORBIDDEN_WRGSBASE,
    FORBIDDEN_KINDS,
};

/* Every sequence is told by this many bytes, so a seam needs one fewer from each side. */
#define SCAN_SEQUENCE_BYTES 3
#define SCAN_SEAM_BYTES (SCAN_SEQUENCE_BYTES - 1)

/* The offset of the first sequence that starts at or after `from`, or `size` if there is none. */
size_t scan_find(const uint8_t *code, size_t size, size_t from, enum forbidden *kind);

const char *scan_name(enum forbidden kind);
