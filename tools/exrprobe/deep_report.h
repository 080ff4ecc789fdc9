// What a deep part's samples are like.
#pragma once

#include "image/frame.h"
#include "outline.h"

// `at` is NULL, or a pixel whose samples are listed.
void report_deep(Outline *outline, const Part *part, const int *at);
