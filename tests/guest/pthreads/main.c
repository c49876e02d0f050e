#include <spawn.h>

#include "support.h"

pid_t start_role(const char *role)
{
    pid_t pid = 0;

    CHECK_EQ(posix_spawnp(&pid, "pthreads", NULL, NULL, (char *[]){"pthreads", (char *)role, NULL},
                          environ),
             0);
    return pid;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], POST_ROLE) == 0) {
        sem_t *semaphore = sem_open(SEMAPHORE_NAME, 0);
        return semaphore == SEM_FAILED || sem_post(semaphore) < 0;
    }
    if (argc == 2 && strcmp(argv[1], BURN_ROLE) == 0) {
        while (clock() < BURNT_MS * (CLOCKS_PER_SEC / 1000))
            continue;
        return 0;
    }
    return run_tests(argc, argv);
}
