/*
 * Keeps each user's secret in a memory domain of its own. `wallet stray` then has a bug: while it
 * serves one user, it follows a pointer to the next one's secret, and dies instead of printing it.
 */
#include <stdio.h>
#include <string.h>

#include <chcore/epk.h>

#define USERS 100
#define SECRET_BYTES 32

int main(int argc, char **argv)
{
    int strays = argc > 1 && strcmp(argv[1], "stray") == 0;
    int domains[USERS];
    char *secrets[USERS];

    if (alloc_domains(USERS, domains) < 0) {
        perror("wallet: alloc_domains");
        return 1;
    }
    for (int user = 0; user < USERS; user++) {
        domain_begin(domains[user], PROT_READ | PROT_WRITE);
        secrets[user] = domain_malloc(domains[user], SECRET_BYTES);
        if (!secrets[user]) {
            perror("wallet: domain_malloc");
            return 1;
        }
        snprintf(secrets[user], SECRET_BYTES, "the secret of user %d", user);
        domain_end(domains[user]);
    }

    domain_begin(domains[42], PROT_READ);
    puts(secrets[42 + strays]);
    domain_end(domains[42]);
    return free_domains(USERS, domains) < 0;
}
