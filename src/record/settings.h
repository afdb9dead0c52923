/* Turns a configuration and the environment into the session's settings. */
#pragma once

#include "record/state.h"

/* Returns 0 or an errno value. A bad environment variable also gets a warning, since hosts seldom
   show the value to the person who set it. */
int tmk_settings_read(const struct tmk_config *config);
