/* The pipe server's own checks, below libc. */
#include <chcore/proto/pipe.h>
#include <chcore/service.h>

#include "support.h"

TEST(a_handle_works_only_for_its_holder_and_its_side)
{
    ipc_struct_t owner, stranger;
    struct pipe_pair pair = {0};
    struct pipe_ticket shared = {0};

    REQUIRE(service_connect(&owner, PIPE_SERVER, 0) == 0);
    REQUIRE(service_connect(&stranger, PIPE_SERVER, 0) == 0);
    REQUIRE(pipe_call_create(&owner, NULL, &pair, NULL) == 0);

    struct pipe_request reading = {(uint32_t)pair.reading.handle, true};
    CHECK_EQ(pipe_call_read(&owner, &reading, NULL, NULL), -EAGAIN);
    CHECK_EQ(pipe_call_write(&owner, &reading, NULL, NULL), -EBADF);
    CHECK_EQ(pipe_call_read(&stranger, &reading, NULL, NULL), -EBADF);
    CHECK_EQ(pipe_call_close(&stranger, &reading, NULL, NULL), -EBADF);
    CHECK_EQ(pipe_call_close(&owner, &(struct pipe_request){UINT32_MAX, 0}, NULL, NULL), -EBADF);

    struct pipe_ticket guess = {pair.reading.handle, pair.writing.secret};
    CHECK_EQ(pipe_call_share(&stranger, &guess, &shared, NULL), -EBADF);
    CHECK_EQ(pipe_call_share(&stranger, &pair.reading, &shared, NULL), 0);
    CHECK_EQ(pipe_call_close(&owner, &reading, NULL, NULL), 0);
    CHECK_EQ(pipe_call_share(&stranger, &pair.reading, &shared, NULL), -EBADF);
    ipc_close_connection(&owner);
    ipc_close_connection(&stranger);
}
