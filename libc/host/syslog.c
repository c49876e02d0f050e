#include <syslog.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <chcore/lock.h>

#include "base/fork.h"
#include "signal/hold.h"

#define IDENTITY_BYTES 64
#define LINE_BYTES 1024

/* Handlers often log, so signals are held while this is. */
static struct lock lock ZEROED_BY_FORK;
static char log_identity[IDENTITY_BYTES];
static int log_options;
static int log_mask = LOG_UPTO(LOG_DEBUG);

void openlog(const char *identity, int options, int facility __unused)
{
    uint32_t was_held = signals_hold();

    lock_acquire(&lock);
    strlcpy(log_identity, identity ? identity : "", sizeof(log_identity));
    log_options = options;
    lock_release(&lock);
    signals_release(was_held);
}

void closelog(void)
{
    openlog(NULL, 0, LOG_USER);
}

int setlogmask(int mask)
{
    return mask ? __atomic_exchange_n(&log_mask, mask, __ATOMIC_RELAXED)
                : __atomic_load_n(&log_mask, __ATOMIC_RELAXED);
}

/* Writes what comes before the message, and gives the options. */
static int write_prefix(char line[LINE_BYTES])
{
    uint32_t was_held = signals_hold();

    lock_acquire(&lock);
    int options = log_options;
    if (options & LOG_PID)
        (void)snprintf(line, LINE_BYTES, "%s[%d]: ", log_identity, getpid());
    else
        (void)snprintf(line, LINE_BYTES, "%s%s", log_identity, *log_identity ? ": " : "");
    lock_release(&lock);
    signals_release(was_held);
    return options;
}

void vsyslog(int priority, const char *format, va_list arguments)
{
    int error = errno;
    char line[LINE_BYTES];

    if (!(setlogmask(0) & LOG_MASK(LOG_PRI(priority))))
        return;

    int options = write_prefix(line);
    size_t length = strlen(line);
    errno = error; /* for %m */
    (void)vsnprintf(line + length, sizeof(line) - length, format, arguments);
    length = strlen(line);
    while (length && line[length - 1] == '\n')
        length--;
    /* A message is one line, whatever text a client has got into it. */
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)line[i] < ' ')
            line[i] = ' ';
    }
    /* The log takes a long line in pieces. */
    for (long at = 0, taken = 1; at < (long)length && taken > 0; at += taken)
        taken = usys_log(line + at, length - (size_t)at);
    line[length] = '\n';
    if (options & LOG_PERROR)
        GUARDED(write, STDERR_FILENO, line, length + 1);
    errno = error;
}

void syslog(int priority, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsyslog(priority, format, arguments);
    va_end(arguments);
}
