#include "settings.h"

#include <math.h>
#include <stddef.h>

#include "base/error.h"
#include "base/numbers.h"
#include "cli/depth_options.h"

const char *const unit_names[] = {"m", "dm", "cm", "mm", "km", "in", "ft", "yd", NULL};
const double meters_per_unit[] = {1, 0.1, 0.01, 0.001, 1000, 0.0254, 0.3048, 0.9144};

typedef struct {
    const char *option, *other;
} OptionPair;

static void check_pairs(const Arguments *arguments) {
    static const OptionPair rivals[] = {{"focus", "focus-at"},
                                        {"ranges", "focus"},
                                        {"ranges", "focus-at"},
                                        {"ranges", "keys"},
                                        {"ranges", "fstop"},
                                        {"ranges", "auto-aperture"},
                                        {"matte-scale", "matte-depth"},
                                        {"matte-scale", "matte-threshold"}};
    static const OptionPair needs[] = {{"near-radius", "ranges"},         {"far-radius", "ranges"},
                                       {"weapon-range", "weapon-radius"}, {"weapon-radius", "weapon-range"},
                                       {"weapon-mask", "weapon-range"},   {"fstop-range", "auto-aperture"},
                                       {"metered-grey", "auto-aperture"}};
    for (const OptionPair *pair = rivals; pair < rivals + COUNT_OF(rivals); pair++)
        if (option_was_given(arguments, pair->option) && option_was_given(arguments, pair->other))
            fail_usage("--%s and --%s contradict each other; give one of them", pair->option, pair->other);
    for (const OptionPair *pair = needs; pair < needs + COUNT_OF(needs); pair++)
        if (option_was_given(arguments, pair->option) && !option_was_given(arguments, pair->other))
            fail_usage("--%s needs --%s", pair->option, pair->other);
}

static void check_ascending(const NumberList *list, const char *option) {
    for (int index = 1; index < list->count; index++)
        if (list->values[index] < list->values[index - 1])
            fail_usage("--%s has %g after %g; give its numbers in rising order", option, list->values[index],
                       list->values[index - 1]);
}

void settings_check(const Settings *settings, const Arguments *arguments) {
    check_pairs(arguments);
    check_ascending(&settings->ranges, "ranges");
    check_ascending(&settings->weapon_range, "weapon-range");
    check_ascending(&settings->fstop_range, "fstop-range");
    depth_options_check(settings->depth_type, &settings->clip);
    if (settings->ranges.count && isnan(settings->near_radius) && isnan(settings->far_radius))
        fail_usage("--ranges needs --near-radius, --far-radius or both");
    if (settings->smooth && !settings->focus_at.count && !settings->auto_aperture)
        fail_usage("--smooth needs --focus-at or --auto-aperture");
}
