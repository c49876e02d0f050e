/*
 * Which blocks are free. A freed block is held back until the next checkpoint. Until then a power
 * failure may give it back to its file, or the log may write old metadata over it.
 */
#pragma once

#include "state.h"

#define SPACE_WORD_BITS 64

/* Starts with every data block free, for the check to claim. */
void space_start(struct volume *volume);
void space_free(struct volume *volume);

/* For the check. False if the block was claimed before. */
bool space_claim(struct volume *volume, uint32_t block);

/* Fails the volume unless the bitmap shows exactly what was claimed. */
void space_compare(struct volume *volume);

/* The lowest free block. space.free must not be 0. */
uint32_t space_allocate(struct volume *volume);

void space_give_back(struct volume *volume, uint32_t block);
void space_release_held(struct volume *volume);
