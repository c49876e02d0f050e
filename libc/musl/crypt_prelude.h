/* The methods that musl's crypt_r chooses among. */
#pragma once

#include <crypt.h>

hidden char *__crypt_r(const char *password, const char *salt, struct crypt_data *data);
hidden char *__crypt_blowfish(const char *password, const char *salt, char *output);
hidden char *__crypt_des(const char *password, const char *salt, char *output);
hidden char *__crypt_md5(const char *password, const char *salt, char *output);
hidden char *__crypt_sha256(const char *password, const char *salt, char *output);
hidden char *__crypt_sha512(const char *password, const char *salt, char *output);
