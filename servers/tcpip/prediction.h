/*
 * Header prediction, for connections over a local device. Nearly every segment of a conversation
 * is of one kind: it carries the next bytes, and acknowledges everything. These functions send and
 * receive that kind on lwIP's own connection state, without lwIP's many tests for the other kinds.
 * Either declines, having changed nothing, whatever else it meets, and lwIP then deals with it.
 */
#pragma once

#include "stream.h"

/*
 * Sends all the bytes as one segment, which lwIP keeps and would retransmit like any other. Call
 * devices_loop_back next.
 */
bool prediction_send(struct stream *stream, const void *bytes, size_t size);

/*
 * Takes in a packet that is still in the driver's memory, which it reads only once. It may send,
 * so no other frame may be waiting in that memory. Bytes for the stream `reader`, which may be
 * NULL, go straight into the reply to `call` if they fit.
 */
bool prediction_receive(const void *packet, size_t length, const struct stream *reader,
                        struct ipc_request *call);

/* ip4_input for a local device. It hands plain TCP from 127.0.0.1 to itself straight to lwIP's. */
err_t prediction_input(struct pbuf *packet, struct netif *netif);
