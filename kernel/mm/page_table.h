/* Walks and changes trees of x86-64 page tables. Flushing the TLB is the caller's job. */
#pragma once

#include <mm/frame.h>

#define PTE_PRESENT (1ul << 0)
#define PTE_WRITE (1ul << 1)
#define PTE_USER (1ul << 2)
#define PTE_UNCACHED (3ul << 3) /* PWT and PCD */
#define PTE_ACCESSED (1ul << 5)
#define PTE_DIRTY (1ul << 6)
#define PTE_LARGE (1ul << 7)
#define PTE_GLOBAL (1ul << 8)
#define PTE_OWNED (1ul << 9) /* ours: the entry holds a reference to its frame */
#define PTE_ADDRESS 0x000ffffffffff000ul
#define PTE_KEY_SHIFT 59
#define PTE_KEY (15ul << PTE_KEY_SHIFT)
#define PTE_NO_EXECUTE (1ul << 63)

/* Accessed and dirty from the start, so the CPU never writes to a table. */
#define PTE_LEAF (PTE_PRESENT | PTE_ACCESSED | PTE_DIRTY)
#define PTE_TABLE (PTE_PRESENT | PTE_ACCESSED | PTE_WRITE | PTE_USER)

#define TABLE_ENTRIES 512

/* A table's level, which is also that of its entries. */
enum {
    LEVEL_PAGE,
    LEVEL_LARGE,
    LEVEL_SLOT,
    LEVEL_ROOT
};

static inline uint64_t level_bytes(int level)
{
    return (uint64_t)PAGE_BYTES << (9 * level);
}

static inline bool entry_is_leaf(uint64_t entry, int level)
{
    return level == LEVEL_PAGE || (entry & PTE_LARGE);
}

static inline void *entry_frame(uint64_t entry)
{
    return virtual_of(entry & PTE_ADDRESS);
}

/* For an entry of a region. */
static inline bool entry_is_shared(uint64_t entry)
{
    return (entry & PTE_OWNED) && frame_is_shared(entry_frame(entry));
}

static inline unsigned entry_key(uint64_t entry)
{
    return (unsigned)((entry & PTE_KEY) >> PTE_KEY_SHIFT);
}

static inline size_t table_index(uintptr_t address, int level)
{
    return address / level_bytes(level) % TABLE_ENTRIES;
}

/* The entry that maps `address`, as if it were for a small page; 0 if there is none. */
static ALWAYS_INLINE uint64_t table_lookup(const uint64_t *table, int level, uintptr_t address)
{
#pragma GCC unroll 3
    for (; level > LEVEL_PAGE; level--) {
        uint64_t entry = table[table_index(address, level)];
        if (!entry)
            return 0;
        if (entry & PTE_LARGE)
            return (entry & ~PTE_LARGE) + ALIGN_DOWN(address % level_bytes(level), PAGE_BYTES);
        table = entry_frame(entry);
    }
    return table[table_index(address, LEVEL_PAGE)];
}

/*
 * The entry, and its level, at which a walk of a slot's tree for `address` ends. It passes over
 * empty entries to the end of their table, and then moves `address` on.
 */
uint64_t *table_next(uint64_t *table, uintptr_t *address, int *level);

/* The most tables that a slot's tree needs to map this range, which is not empty. */
static inline size_t tables_spanned(uintptr_t start, uintptr_t end)
{
    return (end - 1) / level_bytes(LEVEL_LARGE) - start / level_bytes(LEVEL_LARGE) + 1 +
           (end - 1) / level_bytes(LEVEL_SLOT) - start / level_bytes(LEVEL_SLOT) + 1;
}

/*
 * The entry at level `wanted`, with tables made and large pages split on the way. Those tables have
 * been allowed or promised. Here and below, `resident` counts the frames that the tree holds.
 */
uint64_t *table_make(uint64_t *table, int level, uintptr_t address, int wanted,
                     struct account *payer, size_t *resident);

/* Empties a range, which cuts no large page, and retires the tables that it leaves empty. */
void table_unmap(uint64_t *table, int level, uintptr_t start, uintptr_t end, size_t *resident);

/* Long ranges are emptied a piece at a time. */
#define PIECE_BYTES 0x400000

/* Grows by one for each entry emptied, and by several for each table visited. */
extern size_t table_work;

static inline uintptr_t piece_end(uintptr_t address)
{
    return ALIGN_DOWN(address, PIECE_BYTES) + PIECE_BYTES;
}

/* Empties the first piece of a slot's tree that holds anything. True if none. */
bool table_unmap_some(uint64_t *table, size_t *resident);

struct rekey {
    unsigned key;
    uint64_t from; /* an offset in the slot */
    size_t most;   /* entries, give or take a table */
    size_t changed;
};

/* Puts every page but code under the key. If it gives false, `from` says where to go on. */
bool table_rekey(uint64_t *table, int level, uint64_t offset, struct rekey *job);
