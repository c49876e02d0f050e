/*
 * Runs the probes of a configure script for the host, one for each connection.
 *
 * A field is a 32-bit size and that many bytes. The host sends three: the password, the probe's
 * arguments, each ending in a zero byte, and its program. The reply is pairs of a name and its
 * contents: each file that the probe left in its folder, "/stdout", "/stderr", and last "/status".
 * tools/chcore_tools/ports/probe.py is the other end.
 */
#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "/tmp/probe"
#define FOLDER "/tmp/probe.folder"
#define OUTPUT "/tmp/probe.out"
#define ERRORS "/tmp/probe.err"
#define LARGEST_FIELD (64 << 20)
#define MOST_ARGUMENTS 64
#define PATIENCE_SECONDS 60
#define PAUSE_MICROSECONDS 2000

/* Gives the bytes with a zero after them, for the caller to free, or NULL. */
static char *receive(int host, uint32_t *size)
{
    if (recv(host, size, sizeof(*size), MSG_WAITALL) != sizeof(*size) || *size > LARGEST_FIELD)
        return NULL;
    char *bytes = calloc(*size + 1, 1);
    if (bytes && recv(host, bytes, *size, MSG_WAITALL) != (ssize_t)*size) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

static bool send_field(int host, const char *bytes, uint32_t size)
{
    return send(host, &size, sizeof(size), MSG_NOSIGNAL) == sizeof(size) &&
           send(host, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* Sends a file and removes it. Whatever is not a regular file is passed over. */
static bool hand_over(int host, const char *name, const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    int file = open(path, O_RDONLY);
    char *bytes = malloc((size_t)status.st_size + 1);
    bool is_sent = file >= 0 && bytes &&
                   read(file, bytes, (size_t)status.st_size) == status.st_size &&
                   send_field(host, name, (uint32_t)strlen(name)) &&
                   send_field(host, bytes, (uint32_t)status.st_size);
    free(bytes);
    if (file >= 0)
        close(file);
    return unlink(path) == 0 && is_sent;
}

static bool hand_over_all(int host)
{
    DIR *folder = opendir(".");
    bool is_sent = true;

    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        is_sent &= hand_over(host, entry->d_name, entry->d_name);
    closedir(folder);
    return is_sent && hand_over(host, "/stdout", OUTPUT) && hand_over(host, "/stderr", ERRORS);
}

static bool save_program(const char *bytes, uint32_t size)
{
    int file = open(PROGRAM, O_WRONLY | O_CREAT | O_TRUNC, 0755);

    if (file < 0)
        return false;
    bool is_whole = write(file, bytes, size) == (ssize_t)size;
    return close(file) == 0 && is_whole;
}

/* Gives the status as a shell would, or -1. A probe that does not end in time is killed. */
static int run(char *const argv[])
{
    posix_spawn_file_actions_t actions;
    pid_t probe = 0;
    pid_t ended = 0;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, OUTPUT, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    posix_spawn_file_actions_addopen(&actions, 2, ERRORS, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    int error = posix_spawn(&probe, PROGRAM, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return -1;
    time_t deadline = time(NULL) + PATIENCE_SECONDS;
    while ((ended = waitpid(probe, &status, WNOHANG)) == 0) {
        if (time(NULL) > deadline)
            kill(probe, SIGKILL);
        usleep(PAUSE_MICROSECONDS);
    }
    if (ended < 0)
        return -1;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void answer(int host, char *words, uint32_t size)
{
    char *argv[MOST_ARGUMENTS + 1] = {NULL};
    char text[16];
    int count = 0;

    for (char *word = words; word < words + size; word += strlen(word) + 1) {
        if (count == MOST_ARGUMENTS)
            return;
        argv[count++] = word;
    }
    int status = run(argv);
    if (status >= 0 && hand_over_all(host) && send_field(host, "/status", strlen("/status")))
        send_field(host, text, (uint32_t)snprintf(text, sizeof(text), "%d", status));
}

static void serve(int host, const char *password)
{
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    uint32_t size = 0;
    uint32_t words_size = 0;

    setsockopt(host, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    char *given = receive(host, &size);
    char *words = given && strcmp(given, password) == 0 ? receive(host, &words_size) : NULL;
    char *program = words ? receive(host, &size) : NULL;
    if (program && save_program(program, size))
        answer(host, words, words_size);
    free(given);
    free(words);
    free(program);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: probes PORT PASSWORD\n", stderr);
        return 2;
    }
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtoul(argv[1], NULL, 10))};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(listener, 16) != 0 || mkdir(FOLDER, 0755) != 0 || chdir(FOLDER) != 0) {
        perror("probes");
        return 1;
    }
    puts("ready");
    fflush(stdout);
    for (;;) {
        int host = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (host >= 0) {
            serve(host, argv[2]);
            close(host);
        }
    }
}
