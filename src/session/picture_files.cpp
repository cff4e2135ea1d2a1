#include "session/picture_files.h"

#include <utility>

#include <fmt/format.h>

#include "formats/output_file.h"

namespace blitray {

FinishedPicture plain_picture(PictureRows picture, const RenderSettings& settings) {
    const glm::uvec2 size = picture.size();
    const ImageNotes notes = {{"Software", "blitray " BLITRAY_VERSION},
                              {"blitray.samples", std::to_string(picture.summary().most_samples)},
                              {"blitray.seed", std::to_string(settings.seed)},
                              {"blitray.exposure", fmt::format("{}", settings.exposure)}};
    FinishedPicture finished{
        std::move(picture), settings.tonemap, settings.exposure, false, {size, {0, 0, size}, notes, {}}, {}, {}};
    if (settings.backdrop == Backdrop::exact) finished.backdrop = settings.backdrop_color;
    finished.dpi = settings.dpi;
    return finished;
}

OutputOptions with_settings(OutputOptions options, const RenderSettings& settings) {
    if (options.layers.empty()) options.layers = parse_exr_layers(settings.layers);
    if (!options.denoiser && settings.denoise) options.denoiser = settings.denoiser;
    options.sixteen_bits |= settings.bits == 16;
    options.half |= settings.half;
    return options;
}

void FinishedPicture::take_formats(const OutputOptions& options) {
    sixteen_bits = options.sixteen_bits;
    half = options.half;
    dpi = options.dpi.value_or(dpi);
}

ExrLayer pass_layer(DeviceMemory& memory, const Pass& pass, PassWords words, size_t width, PixelWindow window,
                    DeviceSpan<const ColliderName> names) {
    const uint32_t stride = words.words_per_pixel;
    const WindowOnDevice<uint32_t> source{&memory, words.buffer, width * stride,
                                          window * PixelWindow(stride, 1, stride, 1)};
    const auto number_of = [type = pass.type, known = memory.read(names)](uint32_t word) {
        if (type == PassType::collider) return word < known.size() ? static_cast<float>(known[word].node + 1) : 0;
        return type == PassType::count ? static_cast<float>(word) : bit_cast<float>(word);
    };
    return {pass.channels, [=](Rows rows) {
                const std::vector<uint32_t> pixels = source(rows);
                std::vector<float> values;
                values.reserve(pixels.size() / stride * words.count);
                for (size_t start = words.first; start < pixels.size(); start += stride) {
                    for (size_t i = start; i < start + words.count; ++i) values.push_back(number_of(pixels[i]));
                }
                return values;
            }};
}

void take_denoised(DeviceMemory& memory, DeviceArray<DevelopedPixel> clean, FinishedPicture& finished) {
    const glm::uvec2 size = finished.picture.size();
    const WindowOnDevice<DevelopedPixel> window{&memory, clean.span(), size.x, {0, 0, size}};
    const auto owner = std::make_shared<DeviceArray<DevelopedPixel>>(std::move(clean));
    const PictureRows noisy =
        std::exchange(finished.picture, {size, [window, owner](Rows rows) { return window(rows); }});
    finished.layers.push_back(exr_layer({"noisy.R", "noisy.G", "noisy.B"}, noisy.reader()));
}

void write_picture(std::ostream& out, const FinishedPicture& finished, ImageFormat format) {
    const PictureRows& picture = finished.picture;
    if (format == ImageFormat::exr) {
        std::vector<std::string> names = {"R", "G", "B"};
        std::vector<ExrLayer> layers = finished.layers;
        if (!layers.empty() || picture.summary().has_transparency) names.emplace_back("A");
        layers.push_back(exr_layer(names, picture.reader()));
        // Depths, ids and the sums of a part need all of their bits.
        for (ExrLayer& layer : layers) {
            const std::string& name = layer.names[0];
            layer.is_half = finished.half && (name == "R" || (name.ends_with(".R") && layer.names.size() == 3)) &&
                            !name.starts_with("Crypto");
        }
        return write_exr(out, finished.header, layers);
    }
    ImageNotes notes = finished.header.notes;
    std::erase_if(notes, [](const auto& note) {
        return note.first == "blitray.ids" || note.first == "blitray.boxes" || note.first == "blitray.part" ||
               note.first.starts_with("cryptomatte/");
    });
    if (is_linear(format)) {
        out << encode_image(picture.linear_image(), format, notes);
        return;
    }
    const bool is_deep = format == ImageFormat::tiff || (format == ImageFormat::png && finished.sixteen_bits);
    Image image = format == ImageFormat::jpeg ? picture.display_image(finished.tonemap, finished.exposure, kTexelsRgba8,
                                                                      false, finished.backdrop)
                                              : finished.display_image(is_deep ? kTexelsRgba16 : kTexelsRgba8);
    // JPEG has no alpha, so the picture is laid on black.
    for (size_t i = 0; format == ImageFormat::jpeg && image.has_alpha && i < image.texel_count(); ++i)
        image.set(i, image.get(i) * image.get(i).w);
    out << encode_image(image, format, notes, finished.dpi);
}

void save_picture(const FinishedPicture& finished, const std::filesystem::path& file) {
    const ImageFormat format = output_format(file);
    replace_file(file, [&](std::ostream& out) { write_picture(out, finished, format); });
}

size_t bytes_to_write(glm::uvec2 size, ImageFormat format, bool sixteen_bits, size_t channels) {
    const size_t band = sizeof(DevelopedPixel) * size.x * std::min(rows_per_band(size.x), size.y);
    if (format == ImageFormat::exr) return band + bytes_to_write_exr(size, channels);
    // The others are encoded from a whole image, into a file that is no larger.
    const size_t texel = is_linear(format)
                             ? sizeof(vec4)
                             : (format == ImageFormat::tiff || (format == ImageFormat::png && sixteen_bits) ? 8 : 4);
    return band + 2 * texel * size.x * size.y;
}

bool is_blitray_picture(const std::filesystem::path& file) {
    constexpr size_t kLongestNotes = 1 << 16;
    return std::filesystem::is_regular_file(file) &&
           as_text(InputFile(file).read_up_to(kLongestNotes)).find("blitray.samples") != std::string_view::npos;
}

}  // namespace blitray
