/*
 * The last step of linking a program. <chcore/uses.h> says what it is for.
 *
 *     find-uses write FILE    puts what the code uses into libc's word, if the program has that
 *     find-uses show FILE     prints what the code uses: the bits, a tab, and the same in words
 *
 * Status 2: standard error says what is wrong.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chcore/uses.h>

#include "sweep.h"

static void open_program(const char *path, int fd, struct binary *binary)
{
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0)
        err(2, "%s", path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        errx(2, "%s: not an ELF file", path);
    const void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        err(2, "%s", path);
    const char *problem = binary_open(binary, bytes, status.st_size);
    if (problem)
        errx(2, "%s: %s", path, problem);
}

int main(int argc, char **argv)
{
    bool writes = argc == 3 && strcmp(argv[1], "write") == 0;
    struct binary binary;
    Elf64_Shdr word;
    uint64_t doubt;

    if (!writes && (argc != 3 || strcmp(argv[1], "show") != 0))
        errx(2, "usage: find-uses write|show FILE");
    int fd = open(argv[2], (writes ? O_RDWR : O_RDONLY) | O_NONBLOCK);
    open_program(argv[2], fd, &binary);

    if (!writes) {
        if (binary.header.e_type == ET_REL)
            errx(2, "%s: an object file is not a whole program", argv[2]);
        uint32_t uses = program_uses(&binary, &doubt);
        printf("%u\t%s", uses, uses_in_words(uses).text);
        if (doubt)
            printf(", since there may be data among the code at %#lx", doubt);
        putchar('\n');
    } else if (binary.header.e_type != ET_REL &&
               binary_find_section(&binary, USES_WORD_SECTION, &word) &&
               binary_section_bytes(&binary, &word).size == sizeof(uint32_t)) {
        uint32_t uses = program_uses(&binary, &doubt);
        if (pwrite(fd, &uses, sizeof(uses), (off_t)word.sh_offset) != sizeof(uses))
            err(2, "%s", argv[2]);
    }
    return 0;
}
