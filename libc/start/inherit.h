/* The descriptors that a child is to have, from the child's side. */
#pragma once

#include <chcore/start.h>

/* Opens what the parent described, and then lets the parent go on. */
int inherit_descriptors(const struct start_descriptor *descriptors, size_t count);
