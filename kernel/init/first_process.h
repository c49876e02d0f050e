/* Where the kernel hands over to procmgr. */
#pragma once

/* Starts procmgr from the first boot module, with every right and a pmo for each other module. */
void first_process_start(void);
