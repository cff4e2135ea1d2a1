#include "api/film_export.h"

#include <fmt/format.h>

#include "api/caller_data.h"

namespace blitray {
namespace {

constexpr size_t kWord = sizeof(uint32_t);

// Of a pixel, for each layer.
constexpr uint32_t kLayerWords[] = {4, 1, 4, 1, 3, 3, 1, 1, 1, 1};

FinishedPicture finish_film(SceneFollower& follower, Renderer& renderer, const OutputOptions& options,
                            Warnings& warnings) {
    SamplingPlan plan;
    plan.window = {0, 0, renderer.size()};
    return finish_picture(renderer, follower.picture_source(), plan, std::max(follower.samples(), 1U), options,
                          warnings);
}

// Tone mapping and Open Image Denoise run on the host.
Image host_layer(SceneFollower& follower, Renderer& renderer, blitray_layer layer, Warnings& warnings) {
    OutputOptions options;
    if (layer != BLITRAY_LAYER_DISPLAY) options.denoiser = Denoiser::automatic;
    const FinishedPicture finished = finish_film(follower, renderer, options, warnings);
    if (!finished.losses.empty()) throw Error(finished.losses[0]);
    if (layer == BLITRAY_LAYER_DENOISED) return finished.picture.linear_image();
    return finished.picture.display_image(finished.tonemap, finished.exposure, kTexelsRgba8, true);
}

template <class T>
void take_from(DeviceSpan<const T> pixels, size_t offset, ExtractJob& job) {
    job.source = pixels.template as<const uint32_t>();
    job.source_words = sizeof(T) / kWord;
    job.first_word = offset / kWord;
}

void take_from_film(SceneFollower& follower, Renderer& renderer, blitray_layer layer, ExtractJob& job) {
    const auto surfaces = [&] {
        return renderer.guides().surfaces(renderer.view(), std::max(follower.samples(), 1U), false);
    };
    const auto identities = [&] { return renderer.guides().identities(renderer.view()); };
    switch (layer) {
        case BLITRAY_LAYER_ALBEDO: return take_from(surfaces(), offsetof(SurfacePixel, albedo), job);
        case BLITRAY_LAYER_NORMAL: return take_from(surfaces(), offsetof(SurfacePixel, normal), job);
        case BLITRAY_LAYER_DEPTH: return take_from(identities(), offsetof(PixelIdentity, depth), job);
        case BLITRAY_LAYER_COLLIDER:
            job.names = follower.collider_names();
            return take_from(identities(), offsetof(PixelIdentity, collider), job);
        case BLITRAY_LAYER_VARIANCE: return take_from(renderer.develop(), offsetof(DevelopedPixel, variance), job);
        case BLITRAY_LAYER_SAMPLES: return take_from(renderer.develop(), offsetof(DevelopedPixel, samples), job);
        default: return take_from(renderer.develop(), offsetof(DevelopedPixel, color), job);
    }
}

void copy_rows(const void* tight, const RowLayout& rows, size_t count, void* to) {
    for (size_t y = 0; y < count; ++y) {
        memcpy(static_cast<uint8_t*>(to) + rows.offset_of(y), static_cast<const uint8_t*>(tight) + y * rows.row_bytes,
               rows.row_bytes);
    }
}

}  // namespace

void read_layer(SceneFollower& follower, blitray_layer layer, const CallerBuffer& buffer, Warnings& warnings) {
    if (layer < 0 || layer >= std::ssize(kLayerWords))
        throw Error(fmt::format("layer is {}, which is no blitray_layer", layer));
    const bool on_device = is_device_memory(buffer.memory);
    Renderer& renderer = follower.film_renderer(warnings);
    Device& device = follower.device();
    const glm::uvec2 size = renderer.size();
    ExtractJob job{};
    job.width = size.x;
    job.word_count = kLayerWords[layer];
    const RowLayout rows(buffer.byte_count, kWord * job.word_count * size.x, size.y, buffer.row_stride);
    if (on_device) {
        require_alignment(non_null(buffer.bytes, "pixels"), kWord, "pixels");
        if (rows.stride % kWord != 0) throw Error(fmt::format("row_stride is {}, not a multiple of 4", rows.stride));
        job.target = device.borrow(static_cast<uint32_t*>(buffer.bytes), rows.extent / kWord, "pixels");
        job.top_row = static_cast<int64_t>(rows.top / kWord);
        job.row_stride = rows.stride / static_cast<int64_t>(kWord);
    } else {
        require_host_array(buffer.bytes, 1, "pixels");
    }

    DeviceArray<uint8_t> uploaded;
    if (layer >= BLITRAY_LAYER_DISPLAY && layer <= BLITRAY_LAYER_DENOISED_DISPLAY) {
        const Image image = host_layer(follower, renderer, layer, warnings);
        if (!on_device) return copy_rows(image.texels.data(), rows, size.y, buffer.bytes);
        uploaded = {device, image.texels};
        job.source = uploaded.span().as<const uint32_t>();
        job.source_words = job.word_count;
    } else {
        take_from_film(follower, renderer, layer, job);
    }
    if (on_device) return device.run(job, size);

    const DeviceArray<uint32_t> tight(device, rows.row_bytes / kWord * size.y);
    job.target = tight.span();
    job.row_stride = static_cast<int64_t>(rows.row_bytes / kWord);
    device.run(job, size);
    if (rows.stride == static_cast<int64_t>(rows.row_bytes)) return device.read_into(buffer.bytes, tight.span());
    copy_rows(tight.download().data(), rows, size.y, buffer.bytes);
}

void save_film(SceneFollower& follower, const std::filesystem::path& file, blitray_save_flags flags,
               Warnings& warnings) {
    if ((flags & ~(2 * BLITRAY_SAVE_ID - 1)) != 0)
        throw BadArgument(fmt::format("flags is {}, which has bits that are no blitray_save_flags", flags));
    const auto has = [flags](int flag) { return (flags & flag) != 0; };
    OutputOptions options{has(BLITRAY_SAVE_ALBEDO), has(BLITRAY_SAVE_NORMAL),       has(BLITRAY_SAVE_DEPTH),
                          has(BLITRAY_SAVE_ID),     has(BLITRAY_SAVE_SIXTEEN_BITS), std::nullopt};
    if (has(BLITRAY_SAVE_DENOISED)) options.denoiser = Denoiser::automatic;
    if (output_format(file) != ImageFormat::exr && options.has_layers())
        throw BadArgument({file.string()}, "layers only go into an EXR file");
    follower.check_output(file);
    const FinishedPicture finished = finish_film(follower, follower.film_renderer(warnings), options, warnings);
    save_picture(finished, file);
    if (!finished.losses.empty()) throw Error(finished.losses[0]);
}

}  // namespace blitray
