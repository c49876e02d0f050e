/* The servers of `bench kv`. A message is a key and then a value, each of w1 bytes. */
#pragma once

#include <chcore/ipc.h>

#define KV_MAX_BYTES 4096
#define KV_ROOM 256 /* keys in the store */

enum kv_operation {
    KV_INSERT, /* replaces the value of a key that is there */
    KV_QUERY,  /* fills in the value */
};

ipc_handler kv_serve_store;

/* Encrypts values on their way to `store`, and decrypts them on the way back. */
long kv_serve_cipher(const ipc_struct_t *store, uint64_t operation, uint64_t bytes, badge_t badge);
