#include "module.h"

#include <OpenColorIO/OpenColorIO.h>

#include <list>
#include <string>

namespace OCIO = OCIO_NAMESPACE;

struct OcioProcessor {
    OCIO::ConstProcessorRcPtr whole;
    OCIO::ConstCPUProcessorRcPtr optimized;
};

struct OcioConfig {
    OCIO::ConstConfigRcPtr config;
    std::list<OcioProcessor> processors;
};

namespace {

std::string last_error;

template <typename Function> auto guarded(Function function) -> decltype(function()) {
    try {
        return function();
    } catch (const std::exception &exception) {
        last_error = exception.what();
        return {};
    }
}

const char *unless_empty(const char *text) {
    return text && *text ? text : nullptr;
}

OcioConfig *open_config(const char *path) {
    return guarded([&] { return new OcioConfig{OCIO::Config::CreateFromFile(path), {}}; });
}

const char *name_at(const OcioConfig *owner, OcioKind kind, const char *display, int index) {
    const OCIO::Config &config = *owner->config;
    return unless_empty(kind == OCIO_SPACE                    ? config.getColorSpaceNameByIndex(index)
                        : kind == OCIO_DISPLAY                ? config.getDisplay(index)
                        : kind == OCIO_LOOK                   ? config.getLookNameByIndex(index)
                        : index < config.getNumViews(display) ? config.getView(display, index)
                                                              : nullptr);
}

const char *space_named(const OcioConfig *owner, const char *name) {
    OCIO::ConstColorSpaceRcPtr space = owner->config->getColorSpace(name);
    return space ? space->getName() : nullptr;
}

bool has_name(const OcioConfig *owner, OcioKind kind, const char *display, const char *name) {
    const OCIO::Config &config = *owner->config;
    return kind == OCIO_SPACE     ? space_named(owner, name) != nullptr
           : kind == OCIO_DISPLAY ? config.getNumViews(name) > 0
           : kind == OCIO_LOOK    ? config.getLook(name) != nullptr
                               : unless_empty(config.getDisplayViewColorSpaceName(display, name)) != nullptr;
}

const OcioProcessor *keep(OcioConfig *owner, const OCIO::ConstProcessorRcPtr &processor) {
    return &owner->processors.emplace_back(OcioProcessor{processor, processor->getDefaultCPUProcessor()});
}

const OcioProcessor *make_conversion(OcioConfig *owner, const char *from, const char *to) {
    return guarded([&] { return keep(owner, owner->config->getProcessor(from, to)); });
}

const OcioProcessor *make_view(OcioConfig *owner, const char *from, const char *display, const char *view,
                               const char *looks) {
    return guarded([&] {
        OCIO::DisplayViewTransformRcPtr transform = OCIO::DisplayViewTransform::Create();
        transform->setSrc(from);
        transform->setDisplay(display);
        transform->setView(view);
        if (!looks)
            return keep(owner, owner->config->getProcessor(transform));
        OCIO::LegacyViewingPipelineRcPtr pipeline = OCIO::LegacyViewingPipeline::Create();
        pipeline->setDisplayViewTransform(transform);
        pipeline->setLooksOverrideEnabled(true);
        pipeline->setLooksOverride(looks);
        return keep(owner, pipeline->getProcessor(owner->config));
    });
}

const char *file_at(const OcioProcessor *processor, int index) {
    return unless_empty(processor->whole->getProcessorMetadata()->getFile(index));
}

void apply(const OcioProcessor *processor, float *pixels, int count) {
    OCIO::PackedImageDesc row(pixels, count, 1, 4);
    processor->optimized->apply(row);
}

} // namespace

extern "C" const OcioModule postlens_ocio_module = {
    [] { return last_error.c_str(); },
    open_config,
    [](OcioConfig *config) { delete config; },
    name_at,
    has_name,
    space_named,
    make_conversion,
    make_view,
    file_at,
    [](const OcioProcessor *processor) { return processor->whole->getCacheID(); },
    [](const OcioProcessor *processor) { return processor->optimized->hasChannelCrosstalk(); },
    apply,
};
