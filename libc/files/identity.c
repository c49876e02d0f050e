/*
 * There is one user, root, who runs every process and owns every file. Becoming another is refused
 * with EINVAL, so that no program believes that it has given anything up.
 */
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chcore/posix.h>

#define ROOT 0
#define UNCHANGED ((uid_t)-1)

static int allow_if(bool is_root)
{
    return is_root ? 0 : (int)posix_failure(-EINVAL);
}

/* Each is a user or a group. */
static int keep(uid_t first, uid_t second)
{
    return allow_if((first == ROOT || first == UNCHANGED) &&
                    (second == ROOT || second == UNCHANGED));
}

uid_t getuid(void)
{
    return ROOT;
}

uid_t geteuid(void)
{
    return ROOT;
}

gid_t getgid(void)
{
    return ROOT;
}

gid_t getegid(void)
{
    return ROOT;
}

int setuid(uid_t user)
{
    return allow_if(user == ROOT);
}

int seteuid(uid_t user)
{
    return setuid(user);
}

int setgid(gid_t group)
{
    return allow_if(group == ROOT);
}

int setegid(gid_t group)
{
    return setgid(group);
}

int setreuid(uid_t real, uid_t effective)
{
    return keep(real, effective);
}

int setregid(gid_t real, gid_t effective)
{
    return keep(real, effective);
}

/* POSIX lets the list hold the effective group, so it always does. */
int getgroups(int capacity, gid_t groups[])
{
    if (capacity > 0)
        groups[0] = ROOT;
    return capacity < 0 ? (int)posix_failure(-EINVAL) : 1;
}

int setgroups(int count, const gid_t *groups)
{
    bool are_root = count >= 0 && count <= NGROUPS_MAX;

    for (int i = 0; are_root && i < count; i++)
        are_root = groups[i] == ROOT;
    return allow_if(are_root);
}

int initgroups(const char *user __unused, gid_t group)
{
    return setgroups(1, &group);
}

int fchownat(int directory, const char *path, uid_t user, gid_t group, int flags)
{
    struct stat status;

    return fstatat(directory, path, &status, flags) < 0 ? -1 : keep(user, group);
}

int chown(const char *path, uid_t user, gid_t group)
{
    return fchownat(AT_FDCWD, path, user, group, 0);
}

int lchown(const char *path, uid_t user, gid_t group)
{
    return chown(path, user, group);
}

int fchown(int fd, uid_t user, gid_t group)
{
    return fcntl(fd, F_GETFD) < 0 ? -1 : keep(user, group);
}
