// What the command line said. Numbers are NAN, choices -1 and lists empty where it said nothing.
#pragma once

#include "cli/options.h"

typedef enum { FORMULA_RENDERER, FORMULA_TEXTBOOK } Formula;
typedef enum { SIDE_BOTH, SIDE_NEAR, SIDE_FAR } Side;
typedef enum { EDGES_AUTO, EDGES_SHARP, EDGES_ANTIALIASED } Edges;

typedef struct {
    double focal, fstop, sensor, focus;
    NumberList focus_at;
    const char *keys;
    int units, formula, smooth;

    bool auto_aperture;
    double metered_grey;
    NumberList fstop_range;

    int depth_type, depth_edges;
    NumberList clip;
    const char *matte_depth;
    double matte_threshold, matte_scale;

    NumberList ranges, weapon_range;
    double near_radius, far_radius, weapon_radius, max_radius;
    const char *weapon_mask;
    int side;
    bool plain_depth, preview;
} Settings;

extern const char *const unit_names[];
extern const double meters_per_unit[];

// Refuses options that contradict one another, or that lack the one they go with.
void settings_check(const Settings *settings, const Arguments *arguments);
