/* Hashing passwords. The salt chooses DES, or by "$1$", "$2b$", "$5$" or "$6$" a later method. */
#pragma once

struct crypt_data {
    int initialized;
    char __buffer[256];
};

char *crypt(const char *password, const char *salt);
char *crypt_r(const char *password, const char *salt, struct crypt_data *data);
