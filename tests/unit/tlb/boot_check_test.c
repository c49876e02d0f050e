/* The check that decides about PCID, against TLBs that keep what they were told to drop. */
#include <arch/cpu.h>
#include <mm/page_table.h>
#include <place/boot_check.h>

/* Last, since the host's error numbers must replace the kernel's. */
#include <cases.h>

static enum flaw {
    NO_FLAW,
    NO_TAGS, /* every CR3 write empties it, which is slow but right */
    CR3_MISSES_OTHER_TAGS,
    CR3_MISSES_KERNEL_TAG,
    INVLPG_MISSES,
    FLAWS,
} flaw;

PAGE_ALIGNED uint64_t gdt[1] = {1}, kernel_idt[1] = {2};
unsigned long host_out_entry, host_out_word;
static uint64_t cached[2]; /* the outbound page's entry, by tag */
static unsigned tag;

/* A CPU may fill its TLB at any time. This one does so at once. */
static void translate(void)
{
    cached[tag] = cached[tag] ?: host_out_entry;
    bool is_gdt = cached[tag] == (image_physical(gdt) | PTE_LEAF | PTE_NO_EXECUTE);
    host_out_word = is_gdt ? gdt[0] : kernel_idt[0];
}

void boot_load_root(uint64_t root)
{
    tag = root & 1;
    bool misses = flaw == (tag == KERNEL_TAG ? CR3_MISSES_KERNEL_TAG : CR3_MISSES_OTHER_TAGS);

    if (flaw == NO_TAGS || !(misses || (root & CR3_KEEP_TLB)))
        cached[tag] = 0;
    translate();
}

void tlb_forget_out_page(void)
{
    if (flaw != INVLPG_MISSES)
        cached[tag] = 0;
    translate();
}

TEST(the_boot_check_passes_only_a_tlb_that_drops_what_it_must)
{
    static struct cpu cpu;

    host_cpu = (char *)&cpu;
    cpu.root = virtual_of(PAGE_BYTES);
    for (flaw = NO_FLAW; flaw < FLAWS; flaw++) {
        cached[0] = cached[1] = 0;
        CHECK_EQ(check_stale_entries_go(), flaw <= NO_TAGS);
        CHECK_EQ(host_out_entry, 0);
    }
}
