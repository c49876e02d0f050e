/* There is one user, root, who owns every file. */
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chcore/posix.h>

static struct passwd root = {
    .pw_name = "root",
    .pw_passwd = "",
    .pw_comment = "",
    .pw_gecos = "",
    .pw_dir = "/",
    .pw_shell = "/bin/sh",
};

static struct group root_group = {.gr_name = "root", .gr_passwd = "", .gr_mem = (char *[]){NULL}};

uid_t getuid(void)
{
    return root.pw_uid;
}

uid_t geteuid(void)
{
    return root.pw_uid;
}

gid_t getgid(void)
{
    return root.pw_gid;
}

gid_t getegid(void)
{
    return root.pw_gid;
}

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

static int keep_owner(uid_t user, gid_t group)
{
    bool same =
        (user == root.pw_uid || user == (uid_t)-1) && (group == root.pw_gid || group == (gid_t)-1);

    return same ? 0 : (int)posix_failure(-EINVAL);
}

int chown(const char *path, uid_t user, gid_t group)
{
    return access(path, F_OK) < 0 ? -1 : keep_owner(user, group);
}

int fchown(int fd, uid_t user, gid_t group)
{
    return fcntl(fd, F_GETFD) < 0 ? -1 : keep_owner(user, group);
}
