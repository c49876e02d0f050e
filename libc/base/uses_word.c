/* In a file of its own, so that a program which states the word does not link this one. */
#include <chcore/uses.h>

__attribute__((section(USES_WORD_SECTION))) CHCORE_USES(USES_EVERYTHING);
