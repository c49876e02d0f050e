/* The disassembly of `gates --disassemble`. */
#pragma once

#include <uapi/types.h>

/* Prints one of a gate's two pages, which is mapped at `address`, as instructions. */
void print_gate_page(const uint8_t *page, uintptr_t address);

/* Likewise for the code that ends a bridge's page, and lies in its second half. */
void print_gate_page_end(const uint8_t *page, uintptr_t address);
