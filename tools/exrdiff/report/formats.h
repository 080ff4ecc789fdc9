// Results as text, JSON, CSV and JUnit XML.
#pragma once

#include <stdio.h>

#include "exrdiff/scores.h"

// A lone frame gets a row for each channel that differs; a sequence gets one for each frame.
void write_text_frame(FILE *out, const FrameResult *result, unsigned measured);
void write_text_row(FILE *out, const FrameResult *result, unsigned measured, bool first);
void write_text_summary(FILE *out, const FrameResult *results, int count, unsigned measured);

// One object, on one line.
void write_json_frame(FILE *out, const FrameResult *result);

void write_csv(FILE *out, const FrameResult *results, int count);
// A test case for each frame. With no frames, it is one error: the comparison did not finish.
void write_junit(FILE *out, const char *suite, const FrameResult *results, int count);

// For people: six digits, or "-" for none.
void write_score(FILE *out, int width, double score);
int count_failed(const FrameResult *results, int count);
