/*
 * Named test cases for a C program, in the guest or on the host.
 *
 *     TEST(close_twice)
 *     {
 *         int fd = open("/etc/system.conf", O_RDONLY);
 *         REQUIRE(fd >= 0);
 *         CHECK_EQ(close(fd), 0);
 *         CHECK_EQ(close(fd), -1);
 *     }
 *
 *     int main(int argc, char **argv)
 *     {
 *         return run_tests(argc, argv);
 *     }
 *
 * Each case prints `ok NAME` or `FAIL NAME: why`, which tests/harness turns into a pytest case.
 * Cases may be spread over several files, and checks may be made from any thread.
 */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct test_case {
    const char *name;
    void (*run)(void);
    struct test_case *next;
};

/* Weak, so that all the files of a program share one. */
__attribute__((weak)) struct test_state {
    struct test_case *first;
    bool failed;
    char reason[256];
} test_state;

#define TEST(name)                                                 \
    static void test_##name(void);                                 \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static struct test_case entry = {#name, test_##name, 0};   \
        test_register(&entry);                                     \
    }                                                              \
    static void test_##name(void)

/* These fail the case but let it go on. The checks give whether they held. */
#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) test_check(__FILE__, __LINE__, #condition, (condition))
#define CHECK_EQ(got, want) \
    test_check_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))
#define CHECK_STR(got, want) test_check_string(__FILE__, __LINE__, #got, (got), (want))
/* The call gives -1, with this errno. */
#define CHECK_FAILS(call, error) ((void)(errno = 0, CHECK_EQ(call, -1) && CHECK_EQ(errno, error)))

/* Fails the case and returns from the function, which must be void. */
#define REQUIRE(condition)                 \
    do {                                   \
        if (!(condition)) {                \
            FAIL("%s", "not " #condition); \
            return;                        \
        }                                  \
    } while (0)

static inline void test_register(struct test_case *entry)
{
    struct test_case **link = &test_state.first;

    while (*link)
        link = &(*link)->next;
    *link = entry;
}

/* Only a case's first failure is kept: the rest usually follow from it. */
__attribute__((format(printf, 3, 4))) static inline void test_fail(const char *file, int line,
                                                                   const char *format, ...)
{
    const char *slash = strrchr(file, '/');
    char why[192];
    va_list arguments;

    if (__atomic_exchange_n(&test_state.failed, true, __ATOMIC_RELAXED))
        return;
    va_start(arguments, format);
    vsnprintf(why, sizeof(why), format, arguments);
    va_end(arguments);
    snprintf(test_state.reason, sizeof(test_state.reason), "%.40s:%d: %s", slash ? slash + 1 : file,
             line, why);
}

static inline bool test_check(const char *file, int line, const char *text, bool held)
{
    if (!held)
        test_fail(file, line, "not %s", text);
    return held;
}

static inline bool test_check_equal(const char *file, int line, const char *text, long long got,
                                    long long want)
{
    if (got != want)
        test_fail(file, line, "%s is %lld, not %lld", text, got, want);
    return got == want;
}

static inline bool test_check_string(const char *file, int line, const char *text, const char *got,
                                     const char *want)
{
    bool same = got && strcmp(got, want) == 0;

    if (!same)
        test_fail(file, line, "%s is \"%.60s\", not \"%.60s\"", text, got ? got : "(null)", want);
    return same;
}

static inline bool test_run(const struct test_case *entry)
{
    test_state.failed = false;
    entry->run();
    if (test_state.failed)
        printf("FAIL %s: %s\n", entry->name, test_state.reason);
    else
        printf("ok %s\n", entry->name);
    fflush(stdout); /* the next case may crash */
    return !test_state.failed;
}

/* Runs the cases that the command line names, or all. Gives the program's exit status. */
static inline int run_tests(int argc, char **argv)
{
    bool passed = true;

    for (const struct test_case *entry = test_state.first; entry && argc < 2; entry = entry->next)
        passed &= test_run(entry);
    for (int i = 1; i < argc; i++) {
        const struct test_case *entry = test_state.first;

        while (entry && strcmp(entry->name, argv[i]) != 0)
            entry = entry->next;
        if (!entry)
            printf("FAIL %s: there is no such case\n", argv[i]);
        passed &= entry && test_run(entry);
    }
    return passed ? 0 : 1;
}
