/* The databases of users and groups. Each has one entry: root. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static struct passwd root = {
    .pw_name = "root",
    .pw_passwd = "",
    .pw_comment = "",
    .pw_gecos = "",
    .pw_dir = "/",
    .pw_shell = "/bin/sh",
};

static struct group root_group = {.gr_name = "root", .gr_passwd = "", .gr_mem = (char *[]){NULL}};

static bool has_listed_user, has_listed_group;

struct passwd *getpwuid(uid_t user)
{
    return user == root.pw_uid ? &root : NULL;
}

struct passwd *getpwnam(const char *name)
{
    return strcmp(name, root.pw_name) == 0 ? &root : NULL;
}

struct group *getgrgid(gid_t group)
{
    return group == root_group.gr_gid ? &root_group : NULL;
}

struct group *getgrnam(const char *name)
{
    return strcmp(name, root_group.gr_name) == 0 ? &root_group : NULL;
}

/* The strings never change, so these four need nothing of the caller's buffer. */
#define REENTRANT(name, type, key_type)                                                         \
    int name##_r(key_type key, struct type *entry, char *buffer __unused, size_t size __unused, \
                 struct type **result)                                                          \
    {                                                                                           \
        const struct type *found = name(key);                                                   \
        *result = found ? memcpy(entry, found, sizeof(*entry)) : NULL;                          \
        return 0;                                                                               \
    }

/* NOLINTBEGIN(readability-non-const-parameter): POSIX's prototypes */
REENTRANT(getpwuid, passwd, uid_t)
REENTRANT(getpwnam, passwd, const char *)
REENTRANT(getgrgid, group, gid_t)
REENTRANT(getgrnam, group, const char *)
/* NOLINTEND(readability-non-const-parameter) */

struct passwd *getpwent(void)
{
    return __atomic_exchange_n(&has_listed_user, true, __ATOMIC_RELAXED) ? NULL : &root;
}

void setpwent(void)
{
    has_listed_user = false;
}

void endpwent(void)
{
    setpwent();
}

struct group *getgrent(void)
{
    return __atomic_exchange_n(&has_listed_group, true, __ATOMIC_RELAXED) ? NULL : &root_group;
}

void setgrent(void)
{
    has_listed_group = false;
}

void endgrent(void)
{
    setgrent();
}

/* No group lists any member, so a user has only the one that is given. */
int getgrouplist(const char *user __unused, gid_t group, gid_t *groups, int *count)
{
    bool fits = *count >= 1;

    if (fits)
        groups[0] = group;
    *count = 1;
    return fits ? 1 : -1;
}

char *getlogin(void)
{
    return root.pw_name;
}

int getlogin_r(char *name, size_t size)
{
    return strlcpy(name, root.pw_name, size) < size ? 0 : ERANGE;
}
