#include "run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "builtins.h"
#include "expand.h"
#include "jobs.h"
#include "memory.h"
#include "redirect.h"
#include "shell.h"

static bool is_assignment(struct span word)
{
    size_t length = name_length(word.start);

    return length && word.start[length] == '=';
}

static size_t count_assignments(const struct command *command)
{
    size_t count = 0;

    while (count < command->word_count && is_assignment(command->words[count]))
        count++;
    return count;
}

/* The environment with a command's own assignments in place of what they override. */
static struct fields environment_for(const struct command *command)
{
    struct fields list = {0};

    for (size_t i = 0; environ[i]; i++)
        *APPEND(list.items, list.count) = copy_of(environ[i], strlen(environ[i]));
    for (size_t i = 0; i < count_assignments(command); i++) {
        char *assignment = expand_whole(command->words[i], parameter_value);
        size_t at = 0;
        while (at < list.count &&
               strncmp(list.items[at], assignment, name_length(assignment) + 1) != 0)
            at++;
        if (at == list.count)
            (void)APPEND(list.items, list.count);
        free(list.items[at]);
        list.items[at] = assignment;
    }
    *APPEND(list.items, list.count) = NULL;
    return list;
}

static int run_assignments(const struct command *command)
{
    int status = 0;

    for (size_t i = 0; i < count_assignments(command) && status == 0; i++) {
        char *assignment = expand_whole(command->words[i], parameter_value);
        status = assign(assignment);
        free(assignment);
    }
    return status;
}

/* An assignment's value is never split, so `export a=$b` sets what `a=$b` would. */
static struct fields expand_arguments(const struct command *command)
{
    struct fields arguments = {0};

    for (size_t i = count_assignments(command); i < command->word_count; i++) {
        struct span word = command->words[i];
        if (arguments.count && strcmp(arguments.items[0], "export") == 0 && is_assignment(word))
            fields_add(&arguments, expand_whole(word, parameter_value));
        else
            expand_word(word, parameter_value, &arguments);
    }
    return arguments;
}

static struct child dispatch(const struct command *command, const struct fields *arguments)
{
    if (arguments->count == 0)
        return (struct child){.status = run_assignments(command)};

    builtin *function = builtin_named(arguments->items[0]);
    if (function)
        return (struct child){.status = function((int)arguments->count, arguments->items)};

    struct fields environment = environment_for(command);
    struct child child = job_start(arguments->items, environment.items);
    fields_free(&environment);
    return child;
}

static struct child start_command(const struct command *command)
{
    struct fields arguments = expand_arguments(command);
    struct saved_descriptors saved = {0};
    bool ready = true;

    for (size_t i = 0; ready && i < command->redirect_count; i++) {
        const struct redirect *redirect = &command->redirects[i];
        char *target = expand_whole(redirect->target, parameter_value);
        ready = redirect_apply(redirect->fd, redirect->kind, target, &saved);
        free(target);
    }
    struct child child = ready ? dispatch(command, &arguments) : (struct child){.status = 1};
    redirect_undo(&saved);
    fields_free(&arguments);
    return child;
}

static bool is_program(const struct command *command)
{
    struct fields arguments = expand_arguments(command);
    bool result = arguments.count && !builtin_named(arguments.items[0]);

    fields_free(&arguments);
    return result;
}

/* To run beside this shell. There is no fork, so all but a lone program goes to another as text. */
static struct child start_apart(const struct command *first, const struct command *last)
{
    if (first == last && is_program(first))
        return start_command(first);

    char *text = copy_of(first->source.start, (size_t)(last->source.end - first->source.start));
    struct fields argv = {0};

    *APPEND(argv.items, argv.count) = "/bin/sh";
    *APPEND(argv.items, argv.count) = "-c";
    *APPEND(argv.items, argv.count) = text;
    for (int i = 0; i <= shell.argument_count; i++)
        *APPEND(argv.items, argv.count) = i < shell.argument_count ? shell.arguments[i] : NULL;
    struct child child = job_start(argv.items, environ);
    free(argv.items);
    free(text);
    return child;
}

static int run_in_background(const struct command *first, const struct command *last)
{
    struct saved_descriptors saved = {0};
    struct child child = {.status = 1};

    jobs_collect();
    shell.starting_background = true;
    if (redirect_from_null(&saved))
        child = start_apart(first, last);
    shell.starting_background = false;
    redirect_undo(&saved);
    return job_in_background(&child);
}

/* `*input` is the previous stage's pipe or -1, and becomes this one's. False: there is no pipe. */
static bool start_stage(const struct command *command, int *input, struct child *child)
{
    struct saved_descriptors saved = {0};
    int ends[2] = {-1, -1};
    bool ready = command->joiner != JOIN_PIPE || redirect_make_pipe(ends);

    if (*input >= 0)
        redirect_to(STDIN_FILENO, *input, &saved);
    if (ends[1] >= 0)
        redirect_to(STDOUT_FILENO, ends[1], &saved);
    *child = ready ? start_apart(command, command) : (struct child){.status = 1};
    redirect_undo(&saved);
    *input = ends[0];
    return ready;
}

static int run_pipeline(const struct command *first, const struct command *last)
{
    struct child *children = NULL;
    size_t count = 0;
    int input = -1;

    /* Not later, or it would collect the earlier stages too. */
    jobs_collect();
    if (first == last)
        *APPEND(children, count) = start_command(first);
    else
        while (first <= last && start_stage(first, &input, APPEND(children, count)))
            first++;

    int status = job_in_foreground(children, count);
    free(children);
    return status;
}

static void run_chain(const struct command *first, const struct command *last)
{
    for (const struct command *command = first; command <= last && !shell.interrupted; command++) {
        const struct command *start = command;
        while (command->joiner == JOIN_PIPE)
            command++;
        if (start == first || (start[-1].joiner == JOIN_AND) == (shell.status == 0))
            shell.status = run_pipeline(start, command);
    }
}

void run_line(const struct line *line)
{
    for (size_t i = 0; i < line->count && !shell.interrupted; i++) {
        const struct command *first = &line->commands[i];
        while (line->commands[i].joiner != JOIN_SEQUENCE &&
               line->commands[i].joiner != JOIN_BACKGROUND)
            i++;
        const struct command *last = &line->commands[i];

        if (last->joiner == JOIN_BACKGROUND)
            shell.status = run_in_background(first, last);
        else
            run_chain(first, last);
    }
}
