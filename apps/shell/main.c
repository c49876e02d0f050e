/* sh: where commands come from. A string, a script, standard input, or somebody at the console. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/profile.h>

#include "editor.h"
#include "interrupt.h"
#include "jobs.h"
#include "memory.h"
#include "run.h"
#include "shell.h"

#define PROFILE "/etc/profile"
#define PROMPT "chcore$ "
#define MORE_PROMPT "> "
#define USAGE "usage: sh [-l | -c COMMANDS [NAME [ARG...]] | SCRIPT [ARG...]]"

static void report_syntax(const char *origin, const char *text, const char *at, const char *error)
{
    unsigned number = 1;

    for (; text < at; text++)
        number += text[0] == '\n' && text[1] != '\0';
    if (origin)
        shell.status = complain(STATUS_USAGE, "%s:%u: syntax error: %s", origin, number, error);
    else
        shell.status = complain(STATUS_USAGE, "syntax error: %s", error);
}

/* Runs line after line, up to one that does not parse. `origin` is NULL for what was typed. */
static void run_text(const char *origin, const char *text)
{
    enum parse_result result = PARSE_OK;

    for (const char *at = text; *at && result == PARSE_OK && !shell.interrupted;) {
        struct line line;
        result = parse_line(&at, &line);
        if (result == PARSE_OK)
            run_line(&line);
        else
            report_syntax(origin, text, at, line.error);
        line_free(&line);
    }
}

static void run_descriptor(const char *origin, int fd)
{
    struct text script = {0};
    char block[4096];
    ssize_t count;

    text_add(&script, "", 0);
    while ((count = read(fd, block, sizeof(block))) > 0)
        text_add(&script, block, (size_t)count);
    const char *error = count < 0 ? strerror(errno) : script_normalize(script.bytes, script.length);
    if (error)
        shell.status = complain(STATUS_CANNOT_RUN, "%s: %s", origin, error);
    else
        run_text(origin, script.bytes);
    free(script.bytes);
}

static void run_file(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        shell.status = complain(STATUS_NOT_FOUND, "%s: %s", path, strerror(errno));
        return;
    }
    run_descriptor(path, fd);
    close(fd);
}

static bool is_incomplete(const char *text)
{
    struct line line;
    enum parse_result result = parse_line(&text, &line);

    line_free(&line);
    return result == PARSE_INCOMPLETE;
}

/* Reads and runs one command line, however many lines it takes. Gives false when input ends. */
static bool converse(void)
{
    static char line[EDITOR_LINE_BYTES];
    struct text typed = {0};
    enum editor_result result;

    if (shell.interrupted)
        dprintf(STDERR_FILENO, "^C\n");
    shell.interrupted = false;
    jobs_collect();

    for (;;) {
        result = editor_read(typed.length ? MORE_PROMPT : PROMPT, line);
        if (result != EDITOR_LINE)
            break;
        text_add(&typed, line, strlen(line));
        text_add(&typed, "\n", 1);
        if (!is_incomplete(typed.bytes))
            break;
    }
    interrupt_forget();
    if (result == EDITOR_INTERRUPTED) {
        shell.status = STATUS_INTERRUPTED;
    } else if (typed.length) {
        run_text(NULL, typed.bytes);
    }
    free(typed.bytes);
    return result != EDITOR_END || typed.length;
}

static void run_standard_input(bool with_profile)
{
    shell.interactive = isatty(STDIN_FILENO);
    if (shell.interactive)
        interrupt_start();
    if (with_profile && access(PROFILE, F_OK) == 0)
        run_file(PROFILE);

    if (!shell.interactive)
        run_descriptor("standard input", STDIN_FILENO);
    while (shell.interactive && converse())
        continue;
}

static void set_arguments(int count, char **arguments)
{
    shell.argument_count = count;
    shell.arguments = arguments;
}

int main(int argc, char **argv)
{
    profile_booted();
    set_arguments(1, argv);
    if (argc < 2 || (argc == 2 && strcmp(argv[1], "-l") == 0)) {
        run_standard_input(argc == 2);
    } else if (argc > 2 && strcmp(argv[1], "-c") == 0) {
        if (argc > 3)
            set_arguments(argc - 3, argv + 3);
        run_text("-c", argv[2]);
    } else if (strcmp(argv[1], "--help") == 0) {
        puts(USAGE);
    } else if (argv[1][0] == '-') {
        return complain(STATUS_USAGE, USAGE);
    } else {
        set_arguments(argc - 1, argv + 1);
        run_file(argv[1]);
    }
    return shell.status;
}
