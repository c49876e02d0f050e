/*
 * Devices, each kept for the unit whose `pci=` option names it. A device's interrupt and DMA memory
 * outlive its drivers, so a transfer that a dead driver began can never land in another's memory.
 */
#pragma once

#include "units.h"

/* At start-up, without the lock. False if the unit needs a device that this machine lacks. */
bool device_assign(struct unit *unit);

/* With the lock, when the unit's process has ended: its device, if any, stops mastering the bus. */
void device_stop(const struct unit *unit);
