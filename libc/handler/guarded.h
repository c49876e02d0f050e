/*
 * The calls that have a guard: all that take a lock of the library's or make a call to a server,
 * unless they hold signals themselves (signal/hold.h). Only guards.c includes this.
 */
/* clang-format off */

/* These may block. A signal ends them with EINTR, or with SA_RESTART makes them begin again. */
SLOW(accept) SLOW(accept4) SLOW(creat) SLOW(flock) SLOW(lockf) SLOW(open) SLOW(openat) SLOW(pread)
SLOW(pwrite) SLOW(read) SLOW(readv) SLOW(recv) SLOW(recvfrom) SLOW(recvmsg) SLOW(sem_timedwait)
SLOW(sem_wait) SLOW(send) SLOW(sendmsg) SLOW(sendto) SLOW(wait) SLOW(wait3) SLOW(wait4)
SLOW(waitid) SLOW(waitpid) SLOW(write) SLOW(writev)
SLOW(eventfd_read) SLOW(eventfd_write)
GUARD(fcntl, (int)b == F_SETLKW ? POINT | RESTARTS : 0, FAILED_WITH(EINTR))

/* These never begin again after a handler. */
WAIT(epoll_pwait) WAIT(epoll_wait) WAIT(nanosleep) WAIT(poll) WAIT(ppoll) WAIT(pselect) WAIT(select)
WAIT(usleep)
GUARD(clock_nanosleep, POINT, (int)result == EINTR)
GUARD(sleep, POINT, (int)result != 0)

/* This has a deadline, and no caller that expects EINTR. */
GUARD(process_wait, RESUMES, result == -EINTR)

BRIEF_POINT(close) BRIEF_POINT(fdatasync) BRIEF_POINT(fsync) BRIEF_POINT(msync)

/* Descriptors and terminals. */
BRIEF(eventfd) BRIEF(mkfifo) BRIEF(mkfifoat) BRIEF(tcdrain) BRIEF(ttyname) BRIEF(ttyname_r)
BRIEF(dup) BRIEF(dup2) BRIEF(dup3) BRIEF(epoll_create) BRIEF(epoll_create1) BRIEF(epoll_ctl)
BRIEF(fstat) BRIEF(ioctl) BRIEF(isatty) BRIEF(lseek) BRIEF(pipe) BRIEF(pipe2) BRIEF(tcflush)
BRIEF(tcgetattr) BRIEF(tcsetattr)

/* Files. */
BRIEF(access) BRIEF(bootfs_file) BRIEF(chdir) BRIEF(chmod) BRIEF(chown) BRIEF(closedir)
BRIEF(faccessat) BRIEF(fchdir) BRIEF(fchmod) BRIEF(fchmodat) BRIEF(fchown) BRIEF(fchownat)
BRIEF(fdopendir) BRIEF(fpathconf) BRIEF(fs_set_page_cache) BRIEF(fs_sync_all) BRIEF(fstatat)
BRIEF(fstatfs) BRIEF(fstatvfs) BRIEF(ftruncate) BRIEF(futimens) BRIEF(futimes) BRIEF(getcwd)
BRIEF(glob) BRIEF(lchown) BRIEF(link) BRIEF(linkat) BRIEF(lstat) BRIEF(lutimes) BRIEF(mkdir)
BRIEF(mkdirat) BRIEF(mknod) BRIEF(mknodat) BRIEF(opendir) BRIEF(pathconf) BRIEF(readdir)
BRIEF(readlink) BRIEF(readlinkat) BRIEF(realpath) BRIEF(remove) BRIEF(rename) BRIEF(renameat)
BRIEF(rewinddir) BRIEF(rmdir) BRIEF(seekdir) BRIEF(sem_close) BRIEF(sem_getvalue) BRIEF(sem_open)
BRIEF(sem_post) BRIEF(sem_trywait) BRIEF(sem_unlink) BRIEF(stat) BRIEF(statfs) BRIEF(statvfs)
BRIEF(symlink) BRIEF(symlinkat) BRIEF(sync) BRIEF(truncate) BRIEF(unlink) BRIEF(unlinkat)
BRIEF(utime) BRIEF(utimensat) BRIEF(utimes)

/* Sockets. */
BRIEF(socketpair) BRIEF(bind) BRIEF(getpeername) BRIEF(getsockname) BRIEF(getsockopt) BRIEF(listen) BRIEF(setsockopt)
BRIEF(shutdown) BRIEF(socket)

/* Memory. */
BRIEF(madvise) BRIEF(mprotect) BRIEF(mmap) BRIEF(munmap) BRIEF(sbrk) BRIEF(shm_open)
BRIEF(shm_unlink)

/* Processes, signals and services. */
BRIEF(getpgid) BRIEF(getpgrp) BRIEF(getppid) BRIEF(getsid) BRIEF(setpgid) BRIEF(setsid)
BRIEF(getpriority) BRIEF(setpriority) BRIEF(setrlimit) BRIEF(tcgetpgrp) BRIEF(tcsetpgrp)
BRIEF(alarm) BRIEF(clock_getcpuclockid) BRIEF(getitimer) BRIEF(kill) BRIEF(killpg)
BRIEF(placement_set_mode) BRIEF(popen) BRIEF(posix_spawn) BRIEF(posix_spawnp)
BRIEF(process_connection) BRIEF(process_describe) BRIEF(process_find) BRIEF(process_gate)
BRIEF(process_kill) BRIEF(process_kill_pid) BRIEF(process_migrate) BRIEF(process_migrate_pid)
BRIEF(process_next) BRIEF(process_pin) BRIEF(process_renounce) BRIEF(process_spawn)
BRIEF(process_unpin) BRIEF(service_connect) BRIEF(service_get_slow) BRIEF(service_ready)
BRIEF(service_register) BRIEF(setitimer) BRIEF(sigqueue) BRIEF(ualarm)
