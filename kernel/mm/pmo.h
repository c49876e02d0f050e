/* A physical memory object: frames that several processes can map, each under its own key. */
#pragma once

#include <lib/object.h>
#include <mm/chore.h>
#include <mm/frame.h>

struct vmspace;

struct pmo {
    struct object object;
    size_t size;
    uint64_t name;         /* never reused; with an offset added, it names a futex */
    struct vmspace *payer; /* NULL if the frames are a fixed range */
    uint64_t *frames;      /* a page-table tree, filled on first touch */
    uint64_t fixed_address;
    bool is_device;  /* the fixed range is registers, which the kernel must never touch */
    bool owns_range; /* the fixed range is one block of frames, freed with the pmo */
    struct chore freeing;
};

extern const struct object_type pmo_type;

/* Each gives NULL for want of memory. `size` is a multiple of the page size. */
struct pmo *pmo_create(struct vmspace *payer, size_t size);
struct pmo *pmo_create_fixed(struct account *payer, uint64_t physical, size_t size);
struct pmo *pmo_create_contiguous(struct account *payer, size_t size);

/* The physical address of the page at `offset`. */
uint64_t pmo_page(struct pmo *pmo, size_t offset);
