/*
 * The benchmarks, one to a file. Each measures every case that it can, says on standard error why
 * it could not measure another, and gives true if there was none such. It leaves no helper behind,
 * and main() puts this process back in the placement where it began.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

bool bench_ipc(void);
bool bench_chain(void);
bool bench_migrate(void);
bool bench_http(void);
bool bench_apps(void);
bool bench_sqlite(void);
bool bench_kv(void);
bool bench_throughput(void);
bool bench_domains(void);
bool bench_start(void);
bool bench_command(void);

/* A batch for the sampler: one run of what these spawn_options describe, which must succeed. */
uint64_t time_command(const void *options, unsigned operations);

/* For bench_command: the words after --, or NULL. */
extern char *const *command_words;

/*
 * bench --once CASE PROGRAM [ARG...], for `chcore compare`: places the servers as that case of
 * bench_command would and leaves them so, then runs the program as a region of the profiler's.
 * Gives its status.
 */
int run_once(const char *arrangement, char *const *words);

/* Whether the command line asks for this case. measure() passes over the others by itself. */
bool is_wanted(const char *name);

/* Whether it does so with a word that begins as this name does, and not as in `*-kernel`. */
bool is_named(const char *name);

/* False after --no-cache. */
bool wants_page_cache(void);

/* Names the case that complaints are about from now on, or none. The text is not copied. */
void begin_case(const char *name);

/* Prints a line on standard error, and gives false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

struct benchmark {
    const char *name;
    const char *operation; /* what one figure is the cost of */
    bool (*run)(void);
};

/* Ends with one that has no name. */
extern const struct benchmark benchmarks[];

/* All of main(), but for what a system adds to the command line. */
int run_command_line(int argc, char **argv);
