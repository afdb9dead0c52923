/* C++'s operator new and operator delete. */
#pragma once

/* Decides which of them the adapter serves itself. Until then it passes them all on. */
void wrap_new_prepare(void);
