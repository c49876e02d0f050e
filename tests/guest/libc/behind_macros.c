/* Functions that the headers also give as macros. The parentheses reach the functions. */
#include <inttypes.h> /* for the <stdatomic.h> that clang-tidy finds */
#include <signal.h>
#include <stdatomic.h>

#include <cases.h>

TEST(signal_sets_have_functions)
{
    sigset_t set;

    CHECK_EQ((sigemptyset)(&set), 0);
    CHECK_EQ((sigaddset)(&set, SIGINT), 0);
    CHECK(sigismember(&set, SIGINT) && !(sigismember)(&set, SIGTERM));
    CHECK_EQ((sigfillset)(&set), 0);
    CHECK_EQ((sigdelset)(&set, SIGINT), 0);
    CHECK(!sigismember(&set, SIGINT) && (sigismember)(&set, SIGTERM) == 1);
    CHECK_FAILS((sigaddset)(&set, NSIG), EINVAL);
    CHECK_FAILS((sigismember)(&set, 0), EINVAL);
}

TEST(atomic_flags_have_functions)
{
    atomic_flag flag = ATOMIC_FLAG_INIT;

    CHECK(!(atomic_flag_test_and_set)(&flag));
    CHECK(atomic_flag_test_and_set(&flag));
    (atomic_flag_clear)(&flag);
    CHECK(!(atomic_flag_test_and_set_explicit)(&flag, memory_order_acquire));
    (atomic_flag_clear_explicit)(&flag, memory_order_release);
    CHECK(!atomic_flag_test_and_set(&flag));
}
