#include <mm/page_table.h>
#include <mm/space.h>

#define TABLE_VISIT_WORK 8

size_t table_work;

static void split_large(uint64_t large, uint64_t *table)
{
    frame_split(entry_frame(large));
    for (size_t i = 0; i < TABLE_ENTRIES; i++)
        table[i] = (large & ~PTE_LARGE) + i * PAGE_BYTES;
}

uint64_t *table_make(uint64_t *table, int level, uintptr_t address, int wanted,
                     struct account *payer, size_t *resident)
{
    for (; level > wanted; level--) {
        uint64_t *entry = &table[table_index(address, level)];
        if (!*entry || (*entry & PTE_LARGE)) {
            uint64_t *next = frame_take(payer, 0);
            ++*resident;
            if (*entry)
                split_large(*entry, next);
            *entry = physical_of(next) | PTE_TABLE;
        }
        table = entry_frame(*entry);
    }
    return &table[table_index(address, level)];
}

uint64_t *table_next(uint64_t *table, uintptr_t *address, int *level)
{
    for (*level = LEVEL_SLOT;; --*level) {
        size_t i = table_index(*address, *level);
        for (; !table[i] && i < TABLE_ENTRIES - 1; table_work += ++i % 16 == 0)
            *address = ALIGN_DOWN(*address, level_bytes(*level)) + level_bytes(*level);
        if (!table[i] || entry_is_leaf(table[i], *level))
            return &table[i];
        table = entry_frame(table[i]);
    }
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

void table_unmap(uint64_t *table, int level, uintptr_t start, uintptr_t end, size_t *resident)
{
    uint64_t step = level_bytes(level);
    uint64_t *entry = &table[table_index(start, level)];

    table_work += TABLE_VISIT_WORK;
    for (uintptr_t at = ALIGN_DOWN(start, step); at < end; at += step, entry++) {
        uint64_t was = *entry;
        if (!was)
            continue;
        if (!entry_is_leaf(was, level)) {
            table_unmap(entry_frame(was), level - 1, MAX(at, start), MIN(at + step, end), resident);
            if (!table_is_empty(entry_frame(was)))
                continue;
            space_retire_table(entry_frame(was));
            --*resident;
        } else if (was & PTE_OWNED) {
            frame_put(entry_frame(was));
            *resident -= step / PAGE_BYTES;
        }
        *entry = 0;
        table_work++;
    }
}

bool table_unmap_some(uint64_t *table, size_t *resident)
{
    const uint64_t *below = table;
    uintptr_t start = 0;

    if (table_is_empty(table))
        return true;
    for (int level = LEVEL_SLOT; level > LEVEL_PAGE && !table_is_empty(below); level--) {
        for (; !*below; below++)
            start += level_bytes(level);
        below = entry_frame(*below);
    }
    table_unmap(table, LEVEL_SLOT, start, piece_end(start), resident);
    return false;
}

bool table_rekey(uint64_t *table, int level, uint64_t offset, struct rekey *job)
{
    uint64_t bits = (uint64_t)job->key << PTE_KEY_SHIFT;

    for (size_t line = 0; line < TABLE_ENTRIES; line += LINE_ENTRIES) {
        if (line_is_empty(table + line))
            continue;
        for (size_t i = line; i < line + LINE_ENTRIES; i++) {
            if (table[i] & PTE_NO_EXECUTE) { /* only a leaf has it */
                table[i] = (table[i] & ~PTE_KEY) | bits;
                job->changed++;
                continue;
            }
            uint64_t start = offset + i * level_bytes(level);
            if (!table[i] || level == LEVEL_PAGE || start + level_bytes(level) <= job->from)
                continue;
            if (job->changed >= job->most) {
                job->from = MAX(start, job->from);
                return false;
            }
            if (!table_rekey(entry_frame(table[i]), level - 1, start, job))
                return false;
        }
    }
    return true;
}
