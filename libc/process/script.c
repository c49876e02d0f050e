#include "process/script.h"

#include <stdlib.h>
#include <string.h>

#include "files/mount.h"
#include "process/verdict.h"

#define SCRIPT_LINE_BYTES 256
#define DEEPEST_SCRIPT 4
#define BLANKS " \t\r"

/* Gives what follows "#!" on the file's first line, or NULL. */
static char *read_script_line(const char *path, char line[SCRIPT_LINE_BYTES])
{
    struct location at;
    struct file *file = NULL;

    if (mount_locate(path, &at) < 0 || location_open_briefly(&at, O_RDONLY, &file) < 0)
        return NULL;
    ssize_t size =
        file->ops->read_at ? file->ops->read_at(file, line, SCRIPT_LINE_BYTES - 1, 0) : 0;
    file_put(file);
    if (size < 2 || memcmp(line, "#!", 2) != 0)
        return NULL;
    line[size] = '\0';

    size_t length = strcspn(line, "\n");
    if (length == SCRIPT_LINE_BYTES - 1)
        return NULL;
    while (strchr(BLANKS, line[length - 1]))
        length--;
    line[length] = '\0';
    return line + 2 + strspn(line + 2, BLANKS);
}

char **script_arguments(const char *interpreter, const char *option, const char *path,
                        char *const argv[])
{
    size_t count = 0;

    while (argv && argv[count])
        count++;

    char **arguments = calloc(count + 4, sizeof(*arguments));
    char **next = arguments;
    if (!arguments)
        return NULL;
    *next++ = (char *)interpreter;
    if (*option)
        *next++ = (char *)option;
    *next++ = (char *)path;
    for (size_t i = 1; i < count; i++)
        *next++ = argv[i];
    return arguments;
}

/* Or the user would be told that the script itself is missing. */
static void blame(const char *interpreter, long result, struct procmgr_verdict *verdict)
{
    struct refusal why;

    verdict->result = procmgr_outcome(result, verdict, &why);
    strlcpy(verdict->why.text, "its interpreter ", REFUSAL_BYTES);
    strlcat(verdict->why.text, interpreter, REFUSAL_BYTES);
    strlcat(verdict->why.text, ": ", REFUSAL_BYTES);
    strlcat(verdict->why.text, why.text, REFUSAL_BYTES);
}

static long follow(long result, const char *path, const struct spawn_options *options,
                   const struct bequest *bequest, struct procmgr_verdict *verdict, int depth)
{
    char line[SCRIPT_LINE_BYTES];
    bool is_refused = result >= 0 && verdict->result == -ENOEXEC;
    char *interpreter = is_refused ? read_script_line(path, line) : NULL;

    if (!interpreter || !*interpreter)
        return result;
    if (depth == DEEPEST_SCRIPT)
        return -ELOOP;

    char *option = interpreter + strcspn(interpreter, BLANKS);
    if (*option)
        *option++ = '\0';
    char **arguments =
        script_arguments(interpreter, option + strspn(option, BLANKS), path, options->argv);
    if (!arguments)
        return -ENOMEM;

    struct spawn_options next = *options;
    next.argv = arguments;
    result = spawn_start(interpreter, &next, bequest, verdict);
    result = follow(result, interpreter, &next, bequest, verdict, depth + 1);
    free(arguments);
    if (result < 0 || verdict->result < 0)
        blame(interpreter, result, verdict);
    return 0;
}

long script_start_if_refused(long result, const char *path, const struct spawn_options *options,
                             const struct bequest *bequest, struct procmgr_verdict *verdict)
{
    return follow(result, path, options, bequest, verdict, 0);
}
