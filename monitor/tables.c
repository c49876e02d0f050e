#include "tables.h"

#define ENTRIES 512
#define ROOT_LEVEL 3
#define PRESENT 0x01ul
#define WRITE 0x02ul
#define UNCACHED 0x18ul /* PCD and PWT */
#define LARGE 0x80ul
#define NO_EXECUTE (1ul << 63)
#define ADDRESS 0x000ffffffffff000ul

void *arena_take(struct arena *arena, size_t pages)
{
    uint64_t *words = (uint64_t *)arena->next;

    if (pages * PAGE > arena->end - arena->next)
        return NULL;
    arena->next += pages * PAGE;
    for (size_t i = 0; i < pages * ENTRIES; i++)
        words[i] = 0;
    return words;
}

enum cover {
    COVER_NONE,
    COVER_PART,
    COVER_ALL
};

static enum cover cover(const struct monitor_range *ranges, size_t count, uint64_t start,
                        uint64_t end)
{
    enum cover found = COVER_NONE;

    for (size_t i = 0; i < count; i++) {
        if (ranges[i].start <= start && end <= ranges[i].end)
            return COVER_ALL;
        if (ranges[i].start < end && start < ranges[i].end)
            found = COVER_PART;
    }
    return found;
}

/* Each end of a range can split a 1 GiB page and a 2 MiB page. */
size_t nested_pages(unsigned address_bits, size_t ram_count)
{
    return 2 + (1ul << address_bits >> 39) + 4 * (ram_count + HIDDEN_RANGES);
}

static uint64_t *build(struct arena *arena, const struct nested_layout *layout,
                       const struct nested_format *format, int level, uint64_t start)
{
    uint64_t *table = arena_take(arena, 1);
    uint64_t size = PAGE << 9 * level;

    for (size_t i = 0; table && i < ENTRIES && !(start >> layout->address_bits);
         i++, start += size) {
        enum cover hidden = cover(layout->hidden, HIDDEN_RANGES, start, start + size);
        enum cover ram = cover(layout->ram, layout->ram_count, start, start + size);

        if (hidden == COVER_ALL || (hidden == COVER_PART && level == 0))
            continue;
        if (level == 0 || (level < ROOT_LEVEL && hidden == COVER_NONE && ram != COVER_PART)) {
            table[i] =
                start | (ram == COVER_ALL ? format->ram : format->device) | (level ? LARGE : 0);
            continue;
        }
        const uint64_t *lower = build(arena, layout, format, level - 1, start);
        if (!lower)
            return NULL;
        table[i] = arena_physical(arena, lower) | format->table;
    }
    return table;
}

uint64_t *nested_build(struct arena *arena, const struct nested_layout *layout,
                       const struct nested_format *format)
{
    return build(arena, layout, format, ROOT_LEVEL, 0);
}

uint64_t *nested_view(struct arena *arena, const uint64_t *root, const struct monitor_views *views,
                      size_t view, const struct nested_format *format)
{
    uint64_t *copies = arena_take(arena, ROOT_LEVEL + 1), *copy = copies;
    const uint64_t *table = root;

    for (int level = ROOT_LEVEL; copies; level--, copy += ENTRIES) {
        size_t index = (views->windows / PAGE >> 9 * level) % ENTRIES;
        for (size_t i = 0; i < ENTRIES; i++)
            copy[i] = table[i];
        if (level == 0) {
            for (size_t window = 0; window < MONITOR_WINDOWS; window++)
                copy[index + window] =
                    (views->pools + (window * MONITOR_VIEWS + view) * PAGE) | format->ram;
            break;
        }
        table = (const uint64_t *)((table[index] & ADDRESS) - arena->to_physical);
        copy[index] = arena_physical(arena, copy + ENTRIES) | format->table;
    }
    return copies;
}

bool host_map(struct arena *arena, uint64_t *root, uint64_t address, uint64_t physical,
              enum host_page kind)
{
    uint64_t *table = root;

    for (int level = ROOT_LEVEL; level > 0; level--) {
        uint64_t *entry = &table[(address / PAGE >> 9 * level) % ENTRIES];
        if (!*entry) {
            const void *lower = arena_take(arena, 1);
            if (!lower)
                return false;
            *entry = arena_physical(arena, lower) | PRESENT | WRITE;
        }
        table = (uint64_t *)((*entry & ADDRESS) - arena->to_physical);
    }
    table[address / PAGE % ENTRIES] = (physical & ADDRESS) | PRESENT |
                                      (kind == HOST_CODE ? 0 : WRITE | NO_EXECUTE) |
                                      (kind == HOST_DEVICE ? UNCACHED : 0);
    return true;
}
