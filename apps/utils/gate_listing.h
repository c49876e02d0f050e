/* The disassembly of `gates --disassemble`. */
#pragma once

#include <uapi/types.h>

/* Prints one of a gate's two pages, which is mapped at `address`, as instructions. */
void print_gate_page(const uint8_t *page, uintptr_t address);
