/*
 * Header prediction, for connections over a local device. Nearly every segment of a conversation
 * is of one kind: it carries the next bytes, and acknowledges everything. These functions send and
 * receive that kind on lwIP's own connection state, without lwIP's many tests for the other kinds.
 * Either declines, having changed nothing, whatever else it meets, and lwIP then deals with it.
 */
#pragma once

#include "stream.h"

/* Sends all the bytes as one segment, which lwIP keeps and would retransmit like any other. */
bool prediction_send(struct stream *stream, const void *bytes, size_t size);

/*
 * Takes in a packet that is still in the driver's memory, which it reads only once. It may send,
 * so no other frame may be waiting in that memory.
 */
bool prediction_receive(const void *packet, size_t length);

/* The next segment for `stream` may go straight into the reply to `call`. NULL for none. */
void prediction_set_reader(struct stream *stream, struct ipc_request *call);
