/* The files of web/ and of uPlot, which the build turns into C. */
#pragma once

struct page_asset {
    const char *name;
    const char *text;
};

/* Ends with a null name. */
extern const struct page_asset page_assets[];
