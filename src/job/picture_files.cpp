#include "job/picture_files.h"

#include <utility>

namespace blitray {

FinishedPicture plain_picture(Picture picture, const RenderSettings& settings) {
    uint32_t samples = 0;
    for (const DevelopedPixel& pixel : picture.pixels) samples = std::max(samples, pixel.samples + pixel.nonfinite);
    const glm::uvec2 size(picture.width, picture.height);
    const ImageNotes notes = {{"Software", "blitray " BLITRAY_VERSION},
                              {"blitray.samples", std::to_string(samples)},
                              {"blitray.seed", std::to_string(settings.seed)}};
    return {std::move(picture), settings.tonemap, settings.exposure, false, {size, {0, 0, size}, {}, notes, {}}};
}

void add_layers(const Layers& layers, const OutputOptions& options, ExrFile& exr) {
    if (options.albedo) exr.add(layers.surfaces, offsetof(SurfacePixel, albedo), {"albedo.R", "albedo.G", "albedo.B"});
    if (options.normal) exr.add(layers.surfaces, offsetof(SurfacePixel, normal), {"normal.X", "normal.Y", "normal.Z"});
    if (options.depth) exr.add(layers.identities, offsetof(PixelIdentity, depth), {"Z"});
    if (!options.id) return;
    std::vector<float>& ids = exr.channels["id"];
    for (const PixelIdentity& identity : layers.identities) ids.push_back(static_cast<float>(identity.collider + 1));
}

void take_denoised(Picture clean, FinishedPicture& finished) {
    finished.exr.add(std::exchange(finished.picture, std::move(clean)).pixels, 0, {"noisy.R", "noisy.G", "noisy.B"});
}

std::string encode_picture(const FinishedPicture& finished, const std::filesystem::path& file) {
    const ImageFormat format = output_format(file);
    const Picture& picture = finished.picture;
    if (format == ImageFormat::exr) {
        ExrFile exr = finished.exr;
        if (!exr.channels.empty() || picture.has_transparency()) exr.add(picture.pixels, 3 * sizeof(float), {"A"});
        exr.add(picture.pixels, 0, {"R", "G", "B"});
        return encode_exr(exr);
    }
    ImageNotes notes = finished.exr.notes;
    std::erase_if(notes, [](const auto& note) { return note.first == "blitray.ids" || note.first == "blitray.part"; });
    if (is_linear(format)) return encode_image(picture.linear_image(), format, notes);
    const bool is_deep = format == ImageFormat::png && finished.sixteen_bits;
    Image image = picture.display_image(finished.tonemap, finished.exposure,
                                        is_deep ? BLITRAY_TEXELS_RGBA16 : BLITRAY_TEXELS_RGBA8,
                                        format == ImageFormat::png && !is_deep);
    // JPEG has no alpha, so the picture is laid on black.
    for (size_t i = 0; format == ImageFormat::jpeg && image.has_alpha && i < image.texel_count(); ++i)
        image.set(i, image.get(i) * image.get(i).w);
    return encode_image(image, format, notes);
}

}  // namespace blitray
