/* Checksums would turn nearly every mutation away, so they are added after it. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Corrects the checksums of a .tmk file, and leaves other formats alone. */
void disguise_mend(GByteArray *file);

/* `choice` picks the method, and whether the result is then cut short or damaged. */
void disguise_compress(GByteArray *file, uint32_t choice);
