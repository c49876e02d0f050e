#include <chcore/uses.h>

#include <stdio.h>
#include <string.h>

#define XMM_REGISTERS 16

static void add(struct uses_words *words, const char *item)
{
    size_t length = strlen(words->text);

    snprintf(words->text + length, sizeof(words->text) - length, "%s%s", length ? ", " : "", item);
}

static void add_registers(struct uses_words *words, uint32_t uses)
{
    for (unsigned first = 0; first < XMM_REGISTERS; first++) {
        char run[32];
        unsigned last = first;

        if (!(uses & USES_XMM(first)))
            continue;
        while (uses & USES_ALL_XMM & USES_XMM(last + 1))
            last++;
        snprintf(run, sizeof(run), last == first ? "xmm%u" : "xmm%u-xmm%u", first, last);
        add(words, run);
        first = last;
    }
}

struct uses_words uses_in_words(uint32_t uses)
{
    static const struct {
        uint32_t bit;
        const char *name;
    } others[] = {
        {USES_AVX, "AVX"},
        {USES_SSE_MATH, "SSE math"},
        {USES_SSE_CONTROL, "MXCSR"},
        {USES_X87, "x87"},
        {USES_FS, "FS"},
    };
    struct uses_words words = {""};

    if (uses == USES_EVERYTHING || !uses) {
        add(&words, uses ? "everything" : "general registers only");
        return words;
    }
    add_registers(&words, uses);
    for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++)
        if (uses & others[i].bit)
            add(&words, others[i].name);
    return words;
}
