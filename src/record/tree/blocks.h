/* The side table's accounts: what is live at each site, now and at the peak. */
#pragma once

/* In a section: each session, and each child, starts with an empty table. */
void tmk_blocks_open(void);
void tmk_blocks_forked(void);
