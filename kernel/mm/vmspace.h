/*
 * A process's memory: one slot's tree of page tables, which every space that holds the
 * process shares. Regions describe the image and the mappings; the rest of the slot is filled page
 * by page by the modules that own it.
 */
#pragma once

#include <lib/list.h>
#include <mm/page_table.h>
#include <mm/pmo.h>
#include <mm/space.h>
#include <scan.h>

/* A private region that has never had any access. It has no pages, and is promised none. */
#define VM_RESERVED (1u << 31)

struct region {
    struct list in_vmspace; /* by address */
    uintptr_t start;
    uintptr_t end;
    struct pmo *pmo; /* or NULL: private */
    size_t offset;
    uint32_t flags;
};

/* Guarded by the lock. Present entries change only while `space` is paused. */
struct vmspace {
    struct object object;
    uintptr_t base;
    uint64_t *table;
    struct space *space; /* that its process runs in; NULL once that is dead */
    unsigned key; /* of its data pages; it stays on them in placement `user`, where all are open */
    uint64_t rekeyed_to;   /* pages from this offset on may still have an earlier key */
    bool has_unclean_twin; /* see place/twins.h */
    bool is_sealed;        /* it gets no more code */
    uintptr_t found_at[FORBIDDEN_KINDS]; /* the lowest sequence of each kind in its code, or 0 */
    struct account *account;             /* its process's */
    size_t resident;                     /* pages; one that two processes map counts for both */
    struct list regions;
    size_t region_count;
    uintptr_t copied_to;       /* while a fork fills this vmspace, and otherwise 0 */
    unsigned copies_under_way; /* the forks that are reading this one */
};

extern const struct object_type vmspace_type;

/* It gets a new account, below `parent`. */
struct vmspace *vmspace_create(uintptr_t base, struct account *parent);

/* Frees a part of a dead one's memory; true when that was the last. The object stays. */
bool vmspace_clear_some(struct vmspace *vmspace);

#define REKEY_AT_ONCE 16384 /* entries, with interrupts off */

/* Goes on giving the data pages `key`, for about `most` entries; gives how many it changed. */
size_t vmspace_rekey(struct vmspace *vmspace, unsigned key, size_t most);

static inline bool vmspace_holds(const struct vmspace *vmspace, uintptr_t address)
{
    return address - vmspace->base < SLOT_BYTES;
}

/* `address` is in the slot. */
static inline uint64_t vmspace_lookup(const struct vmspace *vmspace, uintptr_t address)
{
    return table_lookup(vmspace->table, LEVEL_SLOT, address);
}

/* The bits of a leaf entry for VM_* flags. Without any access it keeps its frame, but is absent. */
uint64_t vmspace_leaf_bits(const struct vmspace *vmspace, uint32_t flags);

/*
 * Single pages outside the regions, at addresses that are free. vmspace_put_page takes a reference
 * of its own, and vmspace_new_page maps a zeroed one. `payer` is charged for each new frame, page
 * tables too.
 */
bool vmspace_put_page(struct vmspace *vmspace, struct account *payer, uintptr_t address,
                      void *frame, uint32_t flags);
void *vmspace_new_page(struct vmspace *vmspace, struct account *payer, uintptr_t address,
                       uint32_t flags);

/*
 * For a table that other processes' pages share, when one of those has gone: if the table of this
 * level that leads to `address` is still there, the vmspace's own account pays for it from now on.
 */
void vmspace_adopt_table(struct vmspace *vmspace, uintptr_t address, int level);

/* Unmaps. The caller has paused the process's space, as it must for all that unmaps below. */
void vmspace_drop(struct vmspace *vmspace, uintptr_t start, size_t size);

/* Regions (region.c). Each gives a negative error, or the address, or 0. */
long vmspace_map(struct vmspace *vmspace, const struct map_request *request, struct pmo *pmo);
/* Unmaps a bounded part, from the front, and gives how much of `size` is left. */
long vmspace_unmap_some(struct vmspace *vmspace, uintptr_t start, size_t size);
/* The first gap from `start` on that fits with a guard page on each side. */
uintptr_t vmspace_gap_from(const struct vmspace *vmspace, uintptr_t start, size_t size);
struct region *vmspace_region(const struct vmspace *vmspace, uintptr_t address);
/* Takes away what lies below `end`, which cuts no large page; and the region, if that is all. */
void vmspace_trim_region(struct vmspace *vmspace, struct region *region, uintptr_t end);

/* Puts a copy of `model` before `position` in the list, and promises it memory. 0 or -ENOMEM. */
long vmspace_add_region(struct vmspace *vmspace, struct list *position, const struct region *model);
/* These two leave the entries alone. The account must allow any growth of the promise. */
void vmspace_remove_region(struct vmspace *vmspace, struct region *region);
void vmspace_reshape(struct vmspace *vmspace, struct region *region, uintptr_t start, uintptr_t end,
                     uint32_t flags);
/* Makes sure that no region or large page lies across `address`. False for want of memory. */
bool vmspace_cut_at(struct vmspace *vmspace, uintptr_t address);
/* Gives an entry its region's rights. A frame that a fork has shared stays read-only. */
void vmspace_apply_rights(const struct vmspace *vmspace, const struct region *region,
                          uint64_t *entry);

/* Makes the page at `address`, which is absent, present, as was promised. */
void vmspace_fill(struct vmspace *vmspace, const struct region *region, uintptr_t address);

/* Copies `size` bytes at `offset` in a load's source to `to`. */
typedef void load_reader(void *to, const void *source, size_t offset, size_t size);

/* A region of private pages with contents (load.c). Code is scanned here, once. */
long vmspace_load(struct vmspace *vmspace, const struct load_request *request, load_reader *read);

/* Whether `address` is in the process's own loaded code. */
bool vmspace_is_code(const struct vmspace *vmspace, uintptr_t address);

/* The lowest sequence in its code that is of one of `kinds`, which has a bit for each; or 0. */
uintptr_t vmspace_first_found(const struct vmspace *vmspace, uint32_t kinds, enum forbidden *kind);
