/*
 * What musl's sources expect of musl's own internal headers. They are compiled against this
 * library's public headers, so every type and constant is the one that programs see.
 */
#pragma once

#define hidden __attribute__((visibility("hidden")))
#define QUOTED(name) #name
#define weak_alias(old, new) extern __typeof__(old) new __attribute__((weak, alias(QUOTED(old))))
