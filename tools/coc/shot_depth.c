#include <string.h>

#include "base/text.h"
#include "kernels/convert.h"
#include "named_matte.h"
#include "optics/filtered_depth.h"
#include "renderers/renderers.h"
#include "shot.h"

const Channel *take_channel(const Shot *shot, const Take *take, const char *option, const char *name) {
    Layer layer;
    Error error;
    if (!layer_find(take->frame, shot->roles, name, &layer, &error))
        fail("%s: --%s: %s", take->frame->origin, option, error.message);
    if (!layer.part)
        fail("%s: no channel \"%s\" for --%s; exrprobe lists the channels", take->frame->origin, name,
             option);
    return layer.channels[0];
}

// Some names stand for plain depth in one file, and for values between 0 and 1 in another. The first frame
// that has any surface decides for the shot.
static void confirm_depth_type(Shot *shot, const Take *take) {
    const Channel *channel = take->depth.channels[0];
    DepthRange range = depth_range(channel);
    if (range.surface_count == 0)
        return;
    bool small = range.greatest <= 1;
    if (take->depth.depth_type == DEPTH_INVERSE && !small)
        fail("%s: %s reaches %g, so it may be another renderer's depth and not Nuke's 1/Z; give --depth-type "
             "planar or --depth-type inverse",
             take->frame->origin, channel->name, range.greatest);
    if (take->depth.depth_type != DEPTH_INVERSE && small)
        fail("%s: %s stays within 0..1, so it may not be a distance; give --depth-type planar, inverse, or "
             "remapped with --clip",
             take->frame->origin, channel->name);
    shot->depth_type_confirmed = true;
}

static bool is_all_zero(const Channel *channel) {
    Box window = channel->window;
    float row[SPAN];
    for (int y = window.y + window.height - 1; y >= window.y; y--) // from the ground up
        for (int x = window.x; x < window.x + window.width; x += SPAN) {
            int count = min_int(SPAN, window.x + window.width - x);
            channel_read_row(channel, x, y, count, 0, row);
            for (int index = 0; index < count; index++)
                if (row[index] != 0)
                    return false;
        }
    return true;
}

// Not an error, since a shot may pan to where there is only sky.
static void notice_empty_depth(const Take *take) {
    Channel *const *color = take->color.channels;
    if (is_all_zero(take->depth.channels[0]) &&
        !(color[0] && is_all_zero(color[0]) && is_all_zero(color[1]) && is_all_zero(color[2])))
        WARNING_ONCE(
            "%s: the depth in %s is 0 everywhere, so the whole picture blurs as sky; check that the pass was rendered",
            take->frame->origin, take->depth.channels[0]->name);
}

// From 5.2 on, a setting that the header does not record makes Blender's Denoising Depth planar.
static void refuse_doubtful_guide(const Take *take) {
    const char *software = attributes_string(&take->frame->parts[0]->attributes, "Software");
    if (take->depth.only_a_guide && software && strverscmp(software, "Blender 5.2") >= 0)
        fail(
            "%s: %s is along each ray if it followed reflections, and else planar; give --depth-type distance or planar",
            take->frame->origin, take->depth.channels[0]->name);
}

DepthSource shot_depth(Shot *shot, Take *take) {
    const Settings *settings = shot->settings;
    DepthType type = settings->depth_type < 0 ? DEPTH_UNKNOWN : (DepthType)settings->depth_type;
    bool is_deep = take->depth.channels[0]->samples;
    if (type == DEPTH_UNKNOWN && is_deep) // OpenEXR says so, whatever its maker puts in flat files
        type = DEPTH_PLANAR;
    if (type == DEPTH_UNKNOWN)
        refuse_doubtful_guide(take);
    if (type == DEPTH_UNKNOWN && (take->depth.unsure || take->depth.is_unlisted) &&
        !shot->depth_type_confirmed)
        confirm_depth_type(shot, take);
    notice_empty_depth(take);
    DepthSource source = {take->depth.channels[0], take->color.channels[3]};
    if (!camera_depth_encoding(&take->camera, &take->depth, type, &source.encoding))
        fail("%s: %s is measured along each ray, which takes the field of view; give --focal",
             take->frame->origin, source.depth->name);
    for (int end = 0; end < settings->clip.count; end++)
        source.encoding.ends[end] = (float)settings->clip.values[end];
    type = source.encoding.type;
    verbose("%s: depth type: %s", take->frame->origin, depth_type_names[type]);
    const Renderer *renderer = renderer_from_header(take->frame);
    bool is_filtered =
        settings->depth_edges == EDGES_ANTIALIASED || (renderer && renderer->always_filters_depth);
    if (!is_deep && settings->depth_edges != EDGES_SHARP &&
        type != DEPTH_NDC) // a depth buffer is never filtered
        source.depth =
            depth_mend(source.depth, source.alpha, take->part->data_window, is_filtered, &take->unfiltered);
    return source;
}

// A channel of that name comes before anything in a Cryptomatte.
static const Channel *find_matte(const Shot *shot, Take *take) {
    const char *names = shot->roles->channels[ROLE_MATTE];
    const Frame *beside = take->frame->companions[ROLE_MATTE];
    if (names && !role_find(take->frame, shot->roles, ROLE_MATTE, &(Layer){0}, &(Error){0}))
        take->named_matte =
            named_matte_new(beside ? beside : take->frame, beside ? NULL : shot->roles, names);
    return take->named_matte ? take->named_matte->parts[0]->channels[0]
                             : role_required(take->frame, shot->roles, ROLE_MATTE).channels[0];
}

void shot_add_matte(const Shot *shot, Take *take, const RadiusCurve *curve, DepthSource *source) {
    if (!shot->roles->channels[ROLE_MATTE] && !shot->roles->files[ROLE_MATTE])
        return;
    const char *wanted = shot->settings->matte_depth;
    source->matte = find_matte(shot, take);
    source->matte_scale = (float)shot->settings->matte_scale;
    source->matte_threshold = (float)shot->settings->matte_threshold;
    double distance;
    if (strcmp(wanted, "focus") == 0)
        source->matte_inverse_depth = curve->by_ranges
                                          ? 2 / max_float(curve->near.sharp_at + curve->far.sharp_at, 1e-9f)
                                          : curve->inverse_focus;
    else if (!parse_number(wanted, &distance))
        source->matte_depth = take_channel(shot, take, "matte-depth", wanted);
    else if (distance >= 1e-6)
        source->matte_inverse_depth = (float)(1 / distance);
    else
        fail_usage("--matte-depth is a positive distance, a channel or \"focus\", not %s", wanted);
}
