/* Says, once the file has been read, whether it was whole and what its figures leave out. */
#pragma once

#include "read/mps/survey.h"

void mps_verdict(struct trace *trace, const struct mps_batches *batches,
                 const struct mps_survey *survey, const struct mps_pauses *pauses);
