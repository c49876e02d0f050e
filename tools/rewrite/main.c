/*
 * The rewriter on the host, for tools/chcore:
 *
 *     rewrite-elf scan FILE
 *     rewrite-elf rewrite FILE [OUTPUT]
 *
 * Prints a line for each sequence: address, name, symbol, whether in a function, outcome and
 * reason, with tabs between. Status 1: some are left. Status 2: standard error says what is wrong.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <elf/binary.h>
#include <rewriter/rewrite.h>

struct naming {
    const struct rewrite *result;
    struct symbol *nearest; /* for each site */
};

static _Noreturn void fail(const char *problem)
{
    fprintf(stderr, "%s\n", problem);
    exit(2);
}

static struct span map_file(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0)
        fail(strerror(errno));
    if (!S_ISREG(status.st_mode))
        fail(S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file");
    if (status.st_size == 0)
        return (struct span){0};
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        fail(strerror(errno));
    return (struct span){bytes, status.st_size};
}

static void write_file(const char *path, struct span contents)
{
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(contents.bytes, contents.size, 1, file) != 1 || fclose(file) != 0) {
        perror("cannot write the output");
        exit(2);
    }
}

static bool covers(const struct symbol *symbol, uint64_t address)
{
    return address - symbol->address < symbol->size;
}

/* A symbol that covers the site wins; failing that, the nearest one below. */
static void offer_symbol(void *context, const struct symbol *symbol)
{
    const struct naming *naming = context;

    for (size_t i = 0; i < naming->result->sites.count && *symbol->name; i++) {
        uint64_t address = naming->result->sites.items[i].address;
        struct symbol *best = &naming->nearest[i];
        if (symbol->address <= address && !covers(best, address) &&
            (covers(symbol, address) || !best->name || symbol->address > best->address))
            *best = *symbol;
    }
}

static void print_symbol(const struct symbol *symbol, uint64_t address)
{
    if (!symbol->name || (symbol->size && !covers(symbol, address)))
        return;
    for (const char *c = symbol->name; *c; c++)
        putchar(isgraph((unsigned char)*c) ? *c : '?');
    printf("+0x%lx", address - symbol->address);
}

static void print_sites(struct span file, const struct rewrite *result)
{
    struct naming naming = {result, calloc(result->sites.count + 1, sizeof(struct symbol))};
    struct binary binary;

    if (!naming.nearest)
        fail(strerror(ENOMEM));
    if (!binary_open(&binary, file.bytes, file.size))
        binary_each_symbol(&binary, offer_symbol, &naming);
    for (size_t i = 0; i < result->sites.count; i++) {
        const struct site *site = &result->sites.items[i];
        printf("%lu\t%s\t", site->address, scan_name(site->kind));
        print_symbol(&naming.nearest[i], site->address);
        printf("\t%d\t%s\t%s\n", site->in_function, outcome_name(site->outcome),
               outcome_reason(site->outcome));
    }
    free(naming.nearest);
}

int main(int argc, char **argv)
{
    bool scans = argc == 3 && strcmp(argv[1], "scan") == 0;
    struct rewrite result;

    if (!scans && (argc < 3 || argc > 4 || strcmp(argv[1], "rewrite") != 0))
        fail("usage: rewrite-elf scan FILE | rewrite FILE [OUTPUT]");
    struct span file = map_file(argv[2]);
    const char *problem = (scans ? rewrite_scan : rewrite_program)(file.bytes, file.size, &result);
    if (problem)
        fail(problem);
    if (argc == 4)
        write_file(argv[3], result.file ? (struct span){result.file, result.size} : file);
    if (result.sites.count)
        print_sites(file, &result);
    if (fflush(stdout) != 0)
        fail(strerror(errno));
    return result.left != 0;
}
