/* Rewrites one program for procmgr. protocol.h says how little it has to do that with. */
#include <chcore/slot.h>

#include "answer.h"

int main(void)
{
    answer_write((void *)(slot_base() + REWRITER_DESK),
                 (const void *)(slot_base() + REWRITER_FILE));
    return 0;
}
