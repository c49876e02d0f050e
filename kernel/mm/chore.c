#include <mm/chore.h>
#include <mm/page_table.h>

struct list chores = LIST_EMPTY(chores);

void chore_start(struct chore *chore)
{
    size_t limit = table_work + CHORE_BUDGET;

    while (!chore->step(chore)) {
        if (table_work >= limit) {
            list_insert_before(&chores, &chore->in_list);
            return;
        }
    }
    chore->finish(chore);
}

void chores_continue(void)
{
    struct chore *chore = container_of(chores.next, struct chore, in_list);

    list_remove(&chore->in_list);
    chore_start(chore);
}
