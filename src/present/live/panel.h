/* What `top` shows: sections of lines that are safe for a terminal, and shrink to fit one. */
#pragma once

#include "analyse/live/vitals.h"

/* It keeps nothing of the vitals, so another thread may show it. */
struct panel *panel_of_vitals(const struct vitals *vitals, bool ended);
struct panel *panel_of_message(const char *message);
void panel_free(struct panel *panel);

/* Adds a copy of at most `height` of its lines to `lines`. */
void panel_fit(const struct panel *panel, int height, GPtrArray *lines);

/* The same, but no figure loses its end unseen: the headline wraps, and a cut row is marked. */
void panel_fit_screen(const struct panel *panel, int width, int height, GPtrArray *lines);
