/*
 * Changing the environment. A program may point `environ` at an array of its own, or at nothing,
 * and may keep what getenv has given it. So no string is ever changed or freed, as on Linux, and
 * no array is resized but the one that was made here.
 */
#include <envlock.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/posix.h>

/* These are under the environment's lock. */
static char **own_array;
static void *own_strings; /* a tree, so that setting a value again takes no more memory */

static bool has_name(const char *entry, const char *name, size_t length)
{
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

static int put(char *entry, size_t name_length)
{
    size_t count = 0;

    for (; environ && environ[count]; count++) {
        if (has_name(environ[count], entry, name_length)) {
            environ[count] = entry;
            return 0;
        }
    }

    /* An earlier array stays, since the program may have saved it to put it back. */
    bool is_own = environ == own_array;
    char **array = realloc(is_own ? own_array : NULL, (count + 2) * sizeof(*array));
    if (!array)
        return -ENOMEM;
    if (!is_own && count)
        memcpy(array, environ, count * sizeof(*array));
    array[count] = entry;
    array[count + 1] = NULL;
    environ = own_array = array;
    return 0;
}

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

static int put_copy(const char *name, const char *value)
{
    char *entry = malloc(strlen(name) + strlen(value) + sizeof("="));

    if (!entry)
        return -ENOMEM;
    stpcpy(stpcpy(stpcpy(entry, name), "="), value);

    char **known = tsearch(entry, &own_strings, compare);
    if (!known || *known != entry)
        free(entry);
    return known ? put(*known, strlen(name)) : -ENOMEM;
}

static bool is_name(const char *name)
{
    return name && *name && !strchr(name, '=');
}

int setenv(const char *name, const char *value, int replaces)
{
    if (!is_name(name))
        return (int)posix_failure(-EINVAL);
    __env_lock(_REENT);
    int result = replaces || !getenv(name) ? put_copy(name, value) : 0;
    __env_unlock(_REENT);
    return (int)posix_result(result);
}

int unsetenv(const char *name)
{
    if (!is_name(name))
        return (int)posix_failure(-EINVAL);
    __env_lock(_REENT);
    char **kept = environ;
    for (char **at = environ; at && *at; at++)
        if (!has_name(*at, name, strlen(name)))
            *kept++ = *at;
    if (kept)
        *kept = NULL;
    __env_unlock(_REENT);
    return 0;
}

/* The string itself becomes part of the environment. */
int putenv(char *entry)
{
    const char *equals = strchr(entry, '=');

    if (!equals)
        return unsetenv(entry);
    __env_lock(_REENT);
    int result = put(entry, (size_t)(equals - entry));
    __env_unlock(_REENT);
    return (int)posix_result(result);
}

int clearenv(void)
{
    static char *nothing[] = {NULL};

    __env_lock(_REENT);
    if (environ && environ == own_array)
        own_array[0] = NULL;
    else
        environ = nothing;
    __env_unlock(_REENT);
    return 0;
}
