#include "api/film_export.h"

#include <fmt/format.h>

#include "api/caller_data.h"

namespace blitray {
namespace {

constexpr size_t kWord = sizeof(uint32_t);

// Tone mapping and Open Image Denoise run on the host.
Image host_layer(LibrarySession& library, const Pass& pass, Warnings& warnings) {
    OutputOptions options;
    if (pass.source == PassSource::denoised_picture) options.denoiser = Denoiser::automatic;
    const FinishedPicture finished = library.finish(options, warnings);
    if (!finished.losses.empty()) throw Error(finished.losses[0]);
    if (pass.type == PassType::number) return finished.picture.linear_image();
    return finished.display_image(kTexelsRgba8);
}

void copy_rows(const void* tight, const RowLayout& rows, size_t count, void* to) {
    for (size_t y = 0; y < count; ++y) {
        memcpy(static_cast<uint8_t*>(to) + rows.offset_of(y), static_cast<const uint8_t*>(tight) + y * rows.row_bytes,
               rows.row_bytes);
    }
}

}  // namespace

const Pass& pass_of(blitray_layer layer) {
    if (layer < 0 || layer >= std::ssize(all_passes()))
        throw Error(fmt::format("layer is {}, which is no blitray_layer", layer));
    return all_passes()[layer];
}

void read_layer(LibrarySession& library, const Pass& pass, const CallerBuffer& buffer, Warnings& warnings) {
    const bool on_device = is_device_memory(buffer.memory);
    Renderer& renderer = library.film_renderer(warnings);
    Device& device = library.device();
    const glm::uvec2 size = renderer.size();
    ExtractJob job{};
    job.width = size.x;
    const RowLayout rows(buffer.byte_count, kWord * pass.words * size.x, size.y, buffer.row_stride);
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
    if (pass.is_on_host()) {
        const Image image = host_layer(library, pass, warnings);
        if (!on_device) return copy_rows(image.texels.data(), rows, size.y, buffer.bytes);
        uploaded = {device, image.texels};
        job.source = {uploaded.span().as<const uint32_t>(), pass.words, 0, pass.words};
    } else {
        if (pass.source != PassSource::film) library.prepare_labels(warnings);
        job.source = renderer.pass(pass, library.samples());
        if (pass.type == PassType::collider) job.names = renderer.view().scene.collider_names;
    }
    if (on_device) return device.run(job, size);

    const DeviceArray<uint32_t> tight(device, rows.row_bytes / kWord * size.y);
    job.target = tight.span();
    job.row_stride = static_cast<int64_t>(rows.row_bytes / kWord);
    device.run(job, size);
    if (rows.stride == static_cast<int64_t>(rows.row_bytes)) return device.read_into(buffer.bytes, tight.span());
    copy_rows(tight.download().data(), rows, size.y, buffer.bytes);
}

void save_film(LibrarySession& library, const std::filesystem::path& file, blitray_save_flags flags, std::string layers,
               Warnings& warnings) {
    if ((flags & ~(2 * BLITRAY_SAVE_ID - 1)) != 0)
        throw BadArgument(fmt::format("flags is {}, which has bits that are no blitray_save_flags", flags));
    const auto has = [flags](int flag) { return (flags & flag) != 0; };
    for (const auto& [flag, name] : {std::pair(BLITRAY_SAVE_ALBEDO, "albedo,"),
                                     {BLITRAY_SAVE_NORMAL, "normal,"},
                                     {BLITRAY_SAVE_DEPTH, "depth,"},
                                     {BLITRAY_SAVE_ID, "id,"}}) {
        if (has(flag)) layers.insert(0, name);
    }
    OutputOptions options{{}, has(BLITRAY_SAVE_SIXTEEN_BITS), std::nullopt};
    try {
        options.layers = parse_exr_layers(layers);
    } catch (const Error& error) {
        throw BadArgument(error.cause());
    }
    if (has(BLITRAY_SAVE_DENOISED)) options.denoiser = Denoiser::automatic;
    if (output_format(file) != ImageFormat::exr && !options.layers.empty())
        throw BadArgument({file.string()}, "layers only go into an EXR file");
    library.check_output(file);
    const FinishedPicture finished = library.finish(options, warnings);
    save_picture(finished, file);
    if (!finished.losses.empty()) throw Error(finished.losses[0]);
}

}  // namespace blitray
