/* Every kind of access to every kind of page, under every setting of that page's key. */
#include "bare.h"

#define LENGTH(array) (sizeof(array) / sizeof(*(array)))
#define PRESENT_WRITABLE 3
#define USER 4
#define KEY 5ul
#define CR0_WP 0x10000ul

static const struct page {
    const char *name;
    uint64_t directory_bit, leaf_bit;
} pages[] = {{"user", USER, USER}, {"supervisor", USER, 0}, {"supervisor-above", 0, USER}};

static const struct access {
    const char *name;
    routine *make;
} accesses[] = {{"read", access_read},  {"write", access_write}, {"push", access_push},
                {"pop", access_pop},    {"fill", access_fill},   {"copy", access_copy},
                {"fetch", access_fetch}};

static _Alignas(4096) uint64_t directory[512], table[512];
static _Alignas(4096) uint8_t target[4096] = {0x41, 0xff, 0xe3}; /* jmp *%r11 */

/*
 * One line, with a result for each of the key's four settings, uncached and then cached. One
 * rehearsal fills the TLB, and it takes a second to fill Bochs's cache of the stack's page.
 */
static void try_access(const struct page *page, const struct access *access, int ring, int protect)
{
    print("keys ");
    print(page->name);
    print(" ");
    print(access->name);
    print_number(ring);
    print_number(protect);
    for (uint64_t rehearsals = 0; rehearsals <= 2; rehearsals += 2) {
        for (uint64_t bits = 0; bits < 4; bits++) {
            WRITE_CR(3, READ_CR(3));
            print_number(attempt((uint64_t)ring, access->make, bits << 2 * KEY, rehearsals));
        }
    }
    print("\n");
}

void try_keys(void)
{
    pdpt[TARGET >> 30] = (uint64_t)directory | PRESENT_WRITABLE | USER;
    for (const struct page *page = pages; page < pages + LENGTH(pages); page++) {
        directory[0] = (uint64_t)table | PRESENT_WRITABLE | page->directory_bit;
        table[0] = (uint64_t)target | PRESENT_WRITABLE | page->leaf_bit | KEY << 59;
        for (int protect = 0; protect < 2; protect++) {
            WRITE_CR(0, (READ_CR(0) & ~CR0_WP) | (protect ? CR0_WP : 0));
            for (unsigned i = 0; i < LENGTH(accesses); i++) {
                try_access(page, &accesses[i], 0, protect);
                try_access(page, &accesses[i], 3, protect);
            }
        }
    }
}
