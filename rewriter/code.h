/* A private copy of a program's executable bytes, and what is known about each of them. */
#pragma once

#include "../elf/binary.h"
#include "shape.h"
#include "vector.h"

enum mark {
    MARK_START = 1 << 0,   /* an instruction that can be reached starts here */
    MARK_BODY = 1 << 1,    /* a later byte of one; with MARK_START, two instructions overlap */
    MARK_TARGET = 1 << 2,  /* control might arrive here other than from the instruction before */
    MARK_BRANCH = 1 << 3,  /* it certainly can: a function, a landing pad, a direct branch's goal */
    MARK_ENTRY = 1 << 4,   /* a function starts here */
    MARK_END = 1 << 5,     /* a function ends just before this */
    MARK_DATA = 1 << 6,    /* the program may read this byte */
    MARK_PATCHED = 1 << 7, /* the other marks describe what was here before */
};

/* Executable memory without a break: one segment, or several whose pages touch. */
struct area {
    uint64_t address;
    size_t size;
    uint8_t *bytes; /* with SHAPE_OVERRUN more, as `marks` has too */
    uint8_t *marks; /* NULL until code_prepare_marks */
};

struct function {
    uint64_t start;
    uint64_t end;
    bool jumps_indirectly;
    bool takes_own_address;
    bool is_near_site; /* a patch could touch it */
};

struct code {
    const struct binary *binary;
    VECTOR(struct area) areas;
    VECTOR(struct function) functions; /* in order and disjoint after code_sort_functions */
    VECTOR(uint64_t) pending;          /* code that is yet to be followed */
    VECTOR(uint64_t) taken;            /* addresses that instructions compute */
    VECTOR(uint64_t) sites;            /* of the sequences that are to go */
    struct shapes shapes;
};

/* These give false for want of memory. code_free is due either way. */
bool code_load(struct code *code, const struct binary *binary);
bool code_prepare_marks(struct code *code);
void code_free(struct code *code);

/* Puts the copy's bytes where they came from, in a copy of the file. */
void code_store(const struct code *code, uint8_t *file);

void code_add_function(struct code *code, uint64_t start, uint64_t size);
void code_sort_functions(struct code *code);
struct function *code_function(const struct code *code, uint64_t address);

/* Notes that control certainly can arrive at `address`. */
void code_add_branch(struct code *code, uint64_t address);

static inline struct area *code_area(const struct code *code, uint64_t address)
{
    for (size_t i = 0; i < code->areas.count; i++)
        if (address - code->areas.items[i].address < code->areas.items[i].size)
            return &code->areas.items[i];
    return NULL;
}

/* Outside the code there are no marks, and marking does nothing. */
static inline unsigned code_marks(const struct code *code, uint64_t address)
{
    const struct area *area = code_area(code, address);

    return area ? area->marks[address - area->address] : 0;
}

static inline void code_mark(struct code *code, uint64_t address, unsigned marks)
{
    struct area *area = code_area(code, address);

    if (area)
        area->marks[address - area->address] |= marks;
}

/* Every mark that any of the bytes from `start` up to `end` has. */
unsigned code_marks_within(const struct code *code, uint64_t start, uint64_t end);

/* Stops at the end of the area. */
void code_mark_range(struct code *code, uint64_t start, uint64_t size, unsigned marks);
