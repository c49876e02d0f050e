/* Usage: answers FOLDER SEED SCALE [CASE...]. See answers.h. */
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "answers.h"

#define LINE_BYTES 8192
#define MISMATCHES_SHOWN 12

const int rounding_modes[4] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

static const char *folder;
static uint64_t seed, state;
static int scale;
static FILE *record;
static unsigned compared, mismatches;

int rounds(int usual)
{
    return usual * scale;
}

uint64_t random_bits(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    uint64_t mixed = (state ^ state >> 32) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

unsigned below(size_t limit)
{
    return (unsigned)(random_bits() % limit);
}

int between(int least, int most)
{
    return least + (int)below((size_t)((long)most - least + 1));
}

void random_text(char *text, const char *const *pieces, size_t count, int most)
{
    *text = '\0';
    for (int left = between(1, most); left > 0; left--)
        text = stpcpy(text, pieces[below(count)]);
}

static char *scratch(void)
{
    static char texts[8][LINE_BYTES];
    static unsigned next;

    return texts[next++ % COUNT(texts)];
}

const char *exact(long double value)
{
    union {
        long double value;
        struct {
            uint64_t digits;
            uint16_t exponent;
        };
    } bits = {value};
    const char *sign = signbit(value) ? "-" : "";
    char *text = scratch();

    if (!isfinite(value) || value == 0)
        sprintf(text, "%s%s", sign, isnan(value) ? "nan" : isinf(value) ? "inf" : "0");
    else
        sprintf(text, "%s0x.%016lxp%d", sign, bits.digits, (bits.exponent & 0x7fff) - 16382);
    return text;
}

const char *escaped(const void *bytes, size_t size)
{
    char *text = scratch(), *out = text;

    for (const unsigned char *byte = bytes; size-- && out < text + LINE_BYTES - 8; byte++) {
        if (*byte >= ' ' && *byte <= '~')
            *out++ = (char)*byte;
        else
            out += sprintf(out, "\\%o", *byte);
    }
    *out = '\0';
    return text;
}

/* The two libraries number their errors differently, and name them alike. */
const char *error_name(int number)
{
    return number ? strerror(number) : "-";
}

void exchange(void *bytes, size_t size)
{
    compared++;
    if (size &&
        (IS_RECORDING ? fwrite(bytes, size, 1, record) : fread(bytes, size, 1, record)) != 1)
        FAIL("%s", "the file of answers is cut short");
}

void mismatch(const char *format, ...)
{
    va_list arguments;

    if (++mismatches > MISMATCHES_SHOWN)
        return;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void answer(const char *format, ...)
{
    static char ours[LINE_BYTES], theirs[LINE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(ours, sizeof(ours), format, arguments);
    va_end(arguments);

    uint16_t size = (uint16_t)(strlen(ours) + 1);
    exchange(&size, sizeof(size));
    compared--;
    exchange(IS_RECORDING ? ours : theirs, size % (LINE_BYTES + 1));
    if (!IS_RECORDING && strcmp(ours, theirs) != 0)
        mismatch("  Linux:  %.400s\n  ChCore: %.400s", theirs, ours);
}

void run_case(const char *name, void (*ask)(void))
{
    static char buffer[1 << 16];
    char path[1024];

    snprintf(path, sizeof(path), "%s/%s", folder, name);
    record = fopen(path, IS_RECORDING ? "w" : "r");
    REQUIRE(record);
    setvbuf(record, buffer, _IOFBF, sizeof(buffer));
    state = seed;
    for (const char *letter = name; *letter; letter++)
        state = state * 31 + (unsigned char)*letter;
    compared = mismatches = 0;

    ask();

    fesetround(FE_TONEAREST);
    setlocale(LC_ALL, "C");
    if (mismatches)
        FAIL("%u of %u answers differ", mismatches, compared);
    CHECK(compared > 0);
    CHECK(IS_RECORDING || getc(record) == EOF);
    CHECK_EQ(fclose(record), 0);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: answers FOLDER SEED SCALE [CASE...]\n", stderr);
        return 2;
    }
    folder = argv[1];
    seed = strtoul(argv[2], NULL, 10);
    scale = (int)strtol(argv[3], NULL, 10);
    return run_tests(argc - 3, argv + 3);
}
