// OpenEXR, for what tinyexr lacks (PXR24, B44, DWA, luminance and chroma) and for reading PIZ, where
// tinyexr ignores decoding errors and so turns a damaged file into a wrong picture.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIDManifest.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfThreading.h>

#include "exr/libraries.h"

const char openexr_out_of_memory[] = "out of memory; allow the job more, or use fewer threads";
const int openexr_codec_count = Imf::NUM_COMPRESSION_METHODS;

namespace {

struct MemoryInput : Imf::IStream {
    const char *bytes;
    uint64_t size, position = 0;

    MemoryInput(const char *start, size_t length) : IStream("frame"), bytes(start), size(length) {
    }
    bool read(char *to, int count) override {
        if (count < 0 || position > size || static_cast<uint64_t>(count) > size - position)
            throw std::runtime_error("a chunk runs past the end");
        memcpy(to, bytes + position, count);
        position += count;
        return position < size;
    }
    uint64_t tellg() override {
        return position;
    }
    void seekg(uint64_t to) override {
        position = to;
    }
};

struct MemoryOutput : Imf::OStream {
    void *(*resize)(void *, size_t);
    char *bytes = nullptr;
    uint64_t size = 0, position = 0;

    explicit MemoryOutput(void *(*grow)(void *, size_t)) : OStream("frame"), resize(grow) {
    }
    void write(const char *from, int count) override {
        size = std::max(size, position + count);
        bytes = static_cast<char *>(resize(bytes, size));
        memcpy(bytes + position, from, count);
        position += count;
    }
    uint64_t tellp() override {
        return position;
    }
    void seekp(uint64_t to) override {
        position = to;
    }
};

template <typename Work> const char *attempt(int threads, Work work) {
    static std::once_flag pool_started;
    thread_local std::string problem;
    try {
        std::call_once(pool_started, Imf::setGlobalThreadCount, threads > 1 ? threads : 0);
        work();
        return nullptr;
    } catch (const std::exception &exception) {
        problem = exception.what();
        // OpenEXR's threads pass their exceptions on as text.
        const bool starved = dynamic_cast<const std::system_error *>(&exception) ||
                             problem.find("bad_alloc") != std::string::npos;
        return starved ? openexr_out_of_memory : problem.c_str();
    }
}

// OpenEXR ignores the stated size of attributes that it knows, so a damaged header can read differently
// there.
Imath::Box2i checked_window(const Imf::Header &header, const OpenExrPart &part) {
    const Imath::Box2i window = header.dataWindow();
    if (window.size().x + 1 != part.width || window.size().y + 1 != part.height)
        throw std::runtime_error("its header gives two data windows");
    return window;
}

Imf::FrameBuffer buffer_of(const OpenExrPart &part, const Imf::Header &header) {
    Imf::FrameBuffer buffer;
    for (const OpenExrChannel *channel = part.channels; channel < part.channels + part.channel_count;
         channel++)
        buffer.insert(channel->name,
                      Imf::Slice::Make(static_cast<Imf::PixelType>(channel->pixel_type), channel->pixels,
                                       checked_window(header, part), channel->pixel_type == Imf::HALF ? 2 : 4,
                                       channel->row_bytes));
    return buffer;
}

} // namespace

const char *openexr_read_part(const char *bytes, size_t size, int number, const OpenExrPart *part,
                              int threads) {
    return attempt(threads, [&] {
        MemoryInput stream(bytes, size);
        Imf::MultiPartInputFile file(stream);
        Imf::InputPart input(file, number);
        input.setFrameBuffer(buffer_of(*part, input.header()));
        input.readPixels(input.header().dataWindow().min.y, input.header().dataWindow().max.y);
    });
}

const char *openexr_read_luminance_chroma(const char *bytes, size_t size, const OpenExrPart *part,
                                          int threads) {
    return attempt(threads, [&] {
        MemoryInput stream(bytes, size);
        Imf::RgbaInputFile file(stream);
        const Imath::Box2i window = checked_window(file.header(), *part);
        const OpenExrChannel *channels = part->channels;
        std::vector<Imf::Rgba> row(window.size().x + 1);
        file.setFrameBuffer(row.data() - window.min.x, 1, 0);
        for (int y = window.min.y; y <= window.max.y; y++) {
            file.readPixels(y);
            for (size_t x = 0; x < row.size(); x++) {
                const half values[] = {row[x].r, row[x].g, row[x].b, row[x].a};
                for (int index = 0; index < part->channel_count; index++)
                    memcpy(channels[index].pixels + (y - window.min.y) * channels[index].row_bytes + 2 * x,
                           &values[index], 2);
            }
        }
    });
}

const char *openexr_write(const char *header, size_t size, const OpenExrPart *part, int threads,
                          void *(*resize)(void *, size_t), char **result, size_t *result_size) {
    MemoryOutput destination(resize);
    const char *problem = attempt(threads, [&] {
        MemoryInput stream(header, size);
        int magic_and_version[2];
        stream.read(reinterpret_cast<char *>(magic_and_version), sizeof magic_and_version);
        Imf::Header stored;
        stored.readFrom(stream, magic_and_version[1]);
        Imf::OutputFile file(destination, stored);
        file.setFrameBuffer(buffer_of(*part, stored));
        file.writePixels(part->height);
    });
    *result = destination.bytes;
    *result_size = destination.size;
    return problem;
}

unsigned openexr_murmur_hash(const char *text) {
    return Imf::IDManifest::MurmurHash32(std::string(text));
}
