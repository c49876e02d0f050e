/*
 * Removes the forbidden sequences (scan.h) that a program's code holds by accident.
 *
 * It takes an untrusted x86-64 ELF file and gives another that behaves the same. It runs in
 * servers/rewriter and on the host, keeps no state between calls, and is not trusted: the kernel
 * scans the result.
 */
#pragma once

#include "scan.h"
#include "vector.h"

enum outcome {
    OUTCOME_REMOVED,
    OUTCOME_FOUND, /* by rewrite_scan, which judges nothing */
    OUTCOME_DELIBERATE,
    OUTCOME_NOT_CODE,
    OUTCOME_DATA,
    OUTCOME_UNREACHED,
    OUTCOME_OVERLAP,
    OUTCOME_MUTABLE,
    OUTCOME_NO_ROOM,
    OUTCOME_NO_ENCODING,
};

struct site {
    uint64_t address; /* as the ELF file counts them */
    enum forbidden kind;
    enum outcome outcome;
    bool in_function; /* within the bounds that a symbol, an unwind entry or Go's table gives */
};

/*
 * An address at which only one version of the code has this instruction. A thread that stands at
 * `from` when its code is exchanged for the other version must go on at `to`.
 */
struct resume {
    uint64_t from;
    uint64_t to;
    bool into_rewritten;
};

struct rewrite {
    VECTOR(struct site) sites; /* every sequence of the input, in order */
    size_t left;               /* how many of them are still there */
    uint8_t *file;             /* the output; NULL if nothing was removed */
    size_t size;
    VECTOR(struct resume) resumes;
};

/* These give NULL, or why the file cannot be handled at all. rewrite_free is due either way. */
const char *rewrite_scan(const void *file, size_t size, struct rewrite *result);
const char *rewrite_program(const void *file, size_t size, struct rewrite *result);
void rewrite_free(struct rewrite *result);

/* As rewrite_program, but it leaves the last scan of the output to the kernel. */
const char *rewrite_unchecked(const void *file, size_t size, struct rewrite *result);

/* One word for scripts, and a clause for people. */
const char *outcome_name(enum outcome outcome);
const char *outcome_reason(enum outcome outcome);
