/* stdio's modes, and streams on files and in memory. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "answers.h"

static char folder[32], path[48];

static void make_file(const char *contents)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    CHECK_EQ(write(fd, contents, strlen(contents)), strlen(contents));
    close(fd);
}

static void begin(void)
{
    stpcpy(folder, "/tmp/streams-XXXXXX");
    CHECK(mkdtemp(folder) == folder);
    sprintf(path, "%s/file", folder);
}

static void end(void)
{
    unlink(path);
    CHECK_EQ(rmdir(folder), 0);
}

static void answer_contents(void)
{
    char bytes[2000];
    int fd = open(path, O_RDONLY);

    answer("the file holds %s",
           fd < 0 ? "nothing" : escaped(bytes, (size_t)read(fd, bytes, sizeof(bytes))));
    close(fd);
}

static void answer_opened(const char *how, const char *mode, FILE *file)
{
    if (!file) {
        answer("%s %s: %s", how, mode, error_name(errno));
        answer("%s", "");
        return;
    }
    int flags = fcntl(fileno(file), F_GETFL);
    answer("%s %s: access %d, append %d, close on exec %d", how, mode, flags & O_ACCMODE,
           !!(flags & O_APPEND), fcntl(fileno(file), F_GETFD) & FD_CLOEXEC);
    int put = fputc('!', file);
    answer("%s %s writes: %d %d", how, mode, put, !!ferror(file));
    fclose(file);
}

ANSWERS(stream_modes)
{
    static const char *const modes[] = {"r",   "w",   "a",  "r+",  "w+", "a+", "rb",
                                        "rb+", "r+b", "re", "w+e", "ae", "wx", "w+bx",
                                        "wxe", "rt",  "",   "z",   "+r"};
    static const int accesses[] = {O_RDONLY, O_WRONLY, O_RDWR};

    begin();
    for (size_t i = 0; i < COUNT(modes); i++) {
        unlink(path);
        answer_opened("fopen of a new file", modes[i], fopen(path, modes[i]));
        make_file("old");
        answer_opened("fopen", modes[i], fopen(path, modes[i]));
        answer_contents();
        make_file("old");
        answer_opened("freopen", modes[i], freopen(path, modes[i], fopen("/dev/null", "r")));
        for (size_t j = 0; j < COUNT(accesses) && !strchr(modes[i], 'e'); j++) {
            make_file("old");
            int fd = open(path, accesses[j]);
            FILE *file = fdopen(fd, modes[i]);

            answer_opened("fdopen", modes[i], file);
            if (!file)
                close(fd);
            answer_contents();
        }
    }
    end();
}

static void read_something(FILE *file)
{
    char bytes[64], *line = NULL;
    size_t size = (size_t)between(1, 20), capacity = 0;
    int c;

    switch (below(5)) {
    case 0:
        size = fread(bytes, 1, size, file);
        answer("fread: %s", escaped(bytes, size));
        break;
    case 1:
        answer("fgets in %zu: %s", size + 1,
               fgets(bytes, (int)size + 1, file) ? escaped(bytes, strlen(bytes)) : "NULL");
        break;
    case 2:
        answer("getline: %zd", getline(&line, &capacity, file));
        free(line);
        break;
    case 3:
        c = getc(file);
        answer("getc and ungetc: %d", ungetc(c, file));
        break;
    default:
        answer("getc: %d", getc(file));
    }
    answer("end %d, error %d", !!feof(file), !!ferror(file));
}

static void write_something(FILE *file)
{
    switch (below(4)) {
    case 0:
        answer("fwrite: %zu", fwrite("0123456789abcdefghij\nk", 2, below(12), file));
        break;
    case 1:
        answer("fputs: %d", fputs("line\n", file) >= 0);
        break;
    case 2:
        answer("fprintf: %d", fprintf(file, "<%*d>", between(1, 30), 7));
        break;
    default:
        answer("putc: %d", putc('c', file));
    }
}

/* ISO C wants a seek between reading and writing. */
static void use(FILE *file, bool may_read, bool may_write, bool may_pass_end)
{
    for (int turn = 0; turn < 5; turn++) {
        bool is_reading = may_read && (below(2) || !may_write);
        int whence = turn ? between(SEEK_SET, SEEK_END) : SEEK_SET;
        long offset = between(-10, 30);

        if (!may_pass_end)
            offset = 0;
        int result = fseek(file, offset, whence);
        answer("fseek(%ld, %d): %d", offset, whence, result);
        if (result)
            rewind(file);
        for (int left = between(1, 3); left > 0; left--) {
            (is_reading ? read_something : write_something)(file);
            if (below(2))
                answer("ftell: %ld", ftell(file));
        }
        if (!below(3) && may_pass_end) {
            answer("fflush: %d", fflush(file));
            answer("the descriptor is at %ld", (long)lseek(fileno(file), 0, SEEK_CUR));
        }
    }
}

ANSWERS(stream_positions)
{
    static const char *const modes[] = {"r", "w", "a", "r+", "w+", "a+"};
    static const int bufferings[] = {_IOFBF, _IOFBF, _IOLBF, _IONBF};
    static char buffer[200];

    begin();
    for (int left = rounds(120); left > 0; left--) {
        const char *mode = PICK(modes);
        int buffering = PICK(bufferings);

        make_file("first line\nsecond\n\nthe last has no end");
        FILE *file = fopen(path, mode);
        REQUIRE(file);
        if (below(2))
            setvbuf(file, buffer, buffering, (size_t)between(8, sizeof(buffer)));
        answer("mode %s starts at %ld", mode, ftell(file));
        use(file, mode[0] == 'r' || mode[1], mode[0] != 'r' || mode[1], true);
        answer("fclose: %d", fclose(file));
        answer_contents();
    }
    end();
}

ANSWERS(streams_in_memory)
{
    for (int left = rounds(40); left > 0; left--) {
        char bytes[600] = "first line\nsecond\0hidden", *grown = NULL;
        size_t size = 0;
        FILE *file = fmemopen(bytes, 24, "r");

        REQUIRE(file);
        use(file, true, false, false);
        fclose(file);

        const char *mode = below(2) ? "w" : "a";
        file = fmemopen(bytes, sizeof(bytes), mode);
        REQUIRE(file);
        write_something(file);
        fputc('.', file);
        answer("in mode %s at %ld", mode, ftell(file));
        fclose(file);
        answer("the array holds %s", escaped(bytes, strlen(bytes)));

        file = open_memstream(&grown, &size);
        REQUIRE(file);
        for (int i = between(0, 5); i > 0; i--)
            write_something(file);
        fflush(file);
        answer("flushed: %zu %s", size, escaped(grown, size + 1));
        fprintf(file, "%*d", between(1, 3000), 1);
        fclose(file);
        answer("closed: %zu %zu", size, strlen(grown));
        free(grown);
    }
}

ANSWERS(temporary_names)
{
    char name[64];
    struct stat status;

    begin();
    answer("mkdtemp's mode: %o", stat(folder, &status) == 0 ? status.st_mode & 07777 : 0);
    sprintf(name, "%s/XXXXX", folder);
    answer("five letters: %s", mkdtemp(name) ? "made" : error_name(errno));
    sprintf(name, "%s/missing/XXXXXX", folder);
    answer("no such folder: %s", mkdtemp(name) ? "made" : error_name(errno));
    sprintf(name, "%s/aXXXXXX.txt", folder);
    int fd = mkostemps(name, 4, O_CLOEXEC);
    REQUIRE(fstat(fd, &status) == 0);
    answer("mkostemps: %o %d %s", status.st_mode & 07777, fcntl(fd, F_GETFD), strrchr(name, '.'));
    close(fd);
    unlink(name);
    end();
}

ANSWERS(stream_of_a_pipe_keeps_its_input_when_all_are_flushed)
{
    int ends[2];

    REQUIRE(pipe(ends) == 0 && write(ends[1], "abc", 3) == 3 && close(ends[1]) == 0);
    FILE *file = fdopen(ends[0], "r");
    for (int i = 0; i < 4; i++) {
        answer("read %d", fgetc(file));
        answer("flushed %d", fflush(NULL));
    }
    fclose(file);
}

ANSWERS(stream_keeps_its_descriptor_when_reopened)
{
    char own_name[32];

    begin();
    make_file("abc");
    int lower = open(path, O_RDONLY);
    FILE *file = fopen("/dev/null", "r");
    int fd = fileno(file);
    close(lower);
    REQUIRE(freopen(path, "re", file));
    answer("same: %d, flags: %d", fileno(file) == fd, fcntl(fd, F_GETFD));
    sprintf(own_name, "/dev/fd/%d", fd);
    REQUIRE(freopen(own_name, "r", file));
    answer("same: %d, read %d", fileno(file) == fd, fgetc(file));
    answer("missing: %s", freopen("/missing", "r", file) ? "opened" : error_name(errno));
    answer("left open: %d %d", fcntl(fd, F_GETFD), fcntl(lower, F_GETFD));
    end();
}
