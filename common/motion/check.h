// Tests motion against the frames' guides, at a sample of pixels.
#pragma once

#include "motion/guides.h"
#include "motion/vectors.h"

// What the vectors of `from` must be multiplied by to carry it onto `to`. It is (1, 1) unless another sign, Y
// direction or unit fits clearly better, and (0, 0) if standing still does.
void motion_best_factor(const Vectors *vectors, const Guides *from, const Guides *to, Box display,
                        float factor[2]);
// Unless the settings trust them, multiplies the vectors' scale by that factor, with a warning that names
// `origin`. False, after a warning, if they fit in no convention.
bool vectors_check(Vectors *vectors, const Guides *from, const Guides *to, Box display,
                   const VectorSettings *settings, const char *origin);

// Whether next to nothing has moved.
bool motion_is_absent(const Guides *from, const Guides *to);
// Whether few of the surfaces of `from` are where `field` (motion/field.h) puts them.
bool motion_crosses_cut(const Guides *from, const Plane *field, const Guides *to);
bool vectors_cross_cut(const Guides *from, const Vectors *vectors, const Guides *to);
