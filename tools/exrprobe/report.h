// What the tools see in one frame.
#pragma once

#include "job/ticket.h"
#include "outline.h"
#include "renderers/roles.h"

typedef struct {
    const RoleChoices *roles;
    const int *at; // a pixel whose values to add, or NULL
    bool attributes;
} ReportSettings;

// A role that is ambiguous or misnamed is a finding here, and no failure.
void report_frame(Outline *outline, const Frame *frame, const Ticket *ticket, const ReportSettings *settings);
