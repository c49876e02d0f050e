#include <mm/page_table.h>

static size_t index_of(uintptr_t address, int level)
{
    return address / level_bytes(level) % TABLE_ENTRIES;
}

uint64_t table_lookup(const uint64_t *table, int level, uintptr_t address)
{
    for (;; level--) {
        uint64_t entry = table[index_of(address, level)];
        if (!entry)
            return 0;
        if (entry_is_leaf(entry, level))
            return (entry & ~PTE_LARGE) + ALIGN_DOWN(address % level_bytes(level), PAGE_BYTES);
        table = entry_frame(entry);
    }
}

static void split_large(uint64_t large, uint64_t *table)
{
    frame_split(entry_frame(large));
    for (size_t i = 0; i < TABLE_ENTRIES; i++)
        table[i] = (large & ~PTE_LARGE) + i * PAGE_BYTES;
}

uint64_t *table_make(uint64_t *table, int level, uintptr_t address, int wanted,
                     struct account *account)
{
    for (; level > wanted; level--) {
        uint64_t *entry = &table[index_of(address, level)];
        if (!*entry || (*entry & PTE_LARGE)) {
            uint64_t *next = frame_alloc_for(account);
            if (!next)
                return NULL;
            if (*entry)
                split_large(*entry, next);
            *entry = physical_of(next) | PTE_TABLE;
        }
        table = entry_frame(*entry);
    }
    return &table[index_of(address, level)];
}

/* Tables are mostly empty, so they are passed over a cache line at a time. */
#define LINE_ENTRIES 8

static bool line_is_empty(const uint64_t *line)
{
    return !(line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7]);
}

static bool table_is_empty(const uint64_t *table)
{
    for (size_t i = 0; i < TABLE_ENTRIES; i += LINE_ENTRIES)
        if (!line_is_empty(table + i))
            return false;
    return true;
}

static void release(uint64_t *entry, size_t pages, struct account *account)
{
    frame_put(entry_frame(*entry));
    account->resident -= pages;
}

size_t table_unmap(uint64_t *table, int level, uintptr_t start, uintptr_t end,
                   struct account *account)
{
    uint64_t step = level_bytes(level);
    uint64_t *entry = &table[index_of(start, level)];
    size_t pages = 0;

    for (uintptr_t at = ALIGN_DOWN(start, step); at < end; at += step, entry++) {
        if (!*entry)
            continue;
        if (entry_is_leaf(*entry, level)) {
            pages += step / PAGE_BYTES;
            if (*entry & PTE_OWNED)
                release(entry, step / PAGE_BYTES, account);
        } else {
            uint64_t *next = entry_frame(*entry);
            pages += table_unmap(next, level - 1, MAX(at, start), MIN(at + step, end), account);
            if (!table_is_empty(next))
                continue;
            release(entry, 1, account);
        }
        *entry = 0;
    }
    return pages;
}

size_t table_rekey(uint64_t *table, int level, unsigned key)
{
    size_t count = 0;

    for (uint64_t *line = table; line < table + TABLE_ENTRIES; line += LINE_ENTRIES) {
        if (line_is_empty(line))
            continue;
        for (uint64_t *entry = line; entry < line + LINE_ENTRIES; entry++) {
            if (*entry & PTE_NO_EXECUTE) { /* only a leaf has it */
                *entry = (*entry & ~PTE_KEY) | (uint64_t)key << PTE_KEY_SHIFT;
                count++;
            } else if (*entry && !entry_is_leaf(*entry, level)) {
                count += table_rekey(entry_frame(*entry), level - 1, key);
            }
        }
    }
    return count;
}
