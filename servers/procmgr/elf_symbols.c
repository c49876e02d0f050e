#include "elf_file.h"

#include <stdio.h>
#include <string.h>

#define NAME_BYTES 64
#define LIBC_PREFIX "__chcore_" /* which the build puts before the names in libc's source */

struct search {
    uint64_t address;
    struct symbol best; /* its address is 0 until there is one */
};

static bool covers(const struct symbol *symbol, uint64_t address)
{
    return address - symbol->address < symbol->size;
}

/* Keeps the first symbol that covers the address, or else the nearest one below it. */
static void consider(void *context, const struct symbol *symbol)
{
    struct search *search = context;

    if ((symbol->type != STT_FUNC && symbol->type != STT_NOTYPE) || symbol->address == 0 ||
        symbol->address > search->address || covers(&search->best, search->address))
        return;
    if (covers(symbol, search->address) || symbol->address > search->best.address)
        search->best = *symbol;
}

bool elf_symbolize(struct span file, uint64_t address, char *text, size_t size)
{
    struct binary binary;
    struct search search = {.address = address, .best.name = ""};
    const struct symbol *best = &search.best;
    char name[NAME_BYTES] = "";

    if (binary_open(&binary, file.bytes, file.size))
        return false;
    binary_each_symbol(&binary, consider, &search);
    /* A symbol without a size, from assembly, runs to the next. */
    if (!best->name[0] || (best->size && !covers(best, address)))
        return false;
    for (size_t i = 0; i < sizeof(name) - 1 && best->name[i]; i++)
        name[i] = (char)(best->name[i] > ' ' && best->name[i] <= '~' ? best->name[i] : '?');
    size_t skipped = strncmp(name, LIBC_PREFIX, strlen(LIBC_PREFIX)) ? 0 : strlen(LIBC_PREFIX);
    snprintf(text, size, "%s+0x%lx", name + skipped, (unsigned long)(address - best->address));
    return true;
}
