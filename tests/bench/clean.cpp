// Measures the denoisers, or with --noise adaptive sampling, against a reference with another seed.
#include <fmt/format.h>

#include "film/oidn.h"
#include "formats/files.h"
#include "session/picture_files.h"
#include "session/scheduler.h"
#include "tests/bench/bench.h"
#include "tests/support/error_measures.h"

namespace blitray {
namespace {

using namespace testing;

constexpr uint32_t kReferenceSamples = 16384;

double mean_luminance(const Picture& picture) {
    double sum = 0;
    for (const DevelopedPixel& pixel : picture.pixels) sum += luminance(pixel.color);
    return sum / static_cast<double>(picture.pixels.size());
}

// Read from `file` if that is there, and otherwise kept in it.
Picture reference_of(Device& device, PackedScene packed, const std::string& file) {
    if (!file.empty() && std::filesystem::exists(file)) {
        const Image image = read_image(file);
        Picture picture{image.width, image.height, {}};
        for (size_t i = 0; i < image.texel_count(); ++i) picture.pixels.push_back({image.get(i), 0, 0, 0});
        return picture;
    }
    ++packed.settings.seed;
    Renderer renderer(device, packed);
    add_samples(renderer, {0, kReferenceSamples});
    if (!file.empty()) save_picture(plain_picture(renderer.picture().rows(), {}), file);
    return renderer.picture();
}

void measure_denoisers(Renderer& renderer, const RenderSettings& settings, const Picture& reference,
                       const std::string& prefix) {
    Device& device = renderer.device();
    add_samples(renderer, {0, static_cast<uint32_t>(settings.spp)});
    const DeviceSpan<const SurfacePixel> guides = renderer.auxiliary().surfaces(renderer.view(), settings.spp, true);
    const Picture plain = renderer.picture();
    const DeviceSpan<const DevelopedPixel> noisy = renderer.develop();
    const auto report = [&](const std::string& name, const Picture& picture) {
        const double error = relative_mse(picture, reference);
        fmt::print("{:8} relative MSE {:.5f}, {:.1f} times lower; mean {:+.2f}%\n", name, error,
                   relative_mse(plain, reference) / error,
                   100 * (mean_luminance(picture) / mean_luminance(reference) - 1));
        if (!prefix.empty()) save_picture(plain_picture(picture.rows(), settings), prefix + name + ".png");
    };
    const auto denoised = [&](Denoiser denoiser) {
        Warnings warnings;
        const PixelWindow all(0, 0, renderer.size());
        return renderer.picture(
            denoise(device, renderer.window_of(noisy, all), renderer.window_of(guides, all), denoiser, false, warnings)
                .span());
    };
    report("noisy", plain);
    report("wavelet", denoised(Denoiser::wavelet));
    if (why_no_oidn().empty()) report("oidn", denoised(Denoiser::oidn));
    std::vector<double> times(device.id() == "cpu" ? 1 : 21);
    for (double& time : times) time = seconds_of([&] { renderer.denoise(noisy, 4, Denoiser::wavelet); });
    std::ranges::sort(times);
    fmt::print("the wavelet filter takes {:.2f} ms\n", 1e3 * times[times.size() / 2]);
}

// Uniform sampling goes on in steps of 4% until its error is as low, and is then timed in one go.
void measure_adaptive(Renderer& renderer, float noise, const Picture& reference) {
    Team alone;
    const auto timed = [&](uint32_t samples, float level) {
        renderer.clear();
        return Scheduler(renderer, alone, {0, samples, 0, level, {0, 0, renderer.size()}, {}}, {})
            .run([] { return false; }, {});
    };
    timed(4, 0);
    const SamplingProgress adaptive = timed(kReferenceSamples, noise);
    const float error = high_error(renderer.picture(), reference);
    fmt::print("adaptive {:.3f} s, up to {} samples, 99th-percentile error {:.5f}; mean {:+.3f}%\n", adaptive.seconds,
               adaptive.samples, error, 100 * (mean_luminance(renderer.picture()) / mean_luminance(reference) - 1));
    renderer.clear();
    uint32_t samples = 0;
    do {
        samples += add_samples(renderer, {samples, samples == 0 ? 32 : samples / 25}).samples;
    } while (high_error(renderer.picture(), reference) > error && samples < kReferenceSamples);
    const double seconds = timed(samples, 0).seconds;
    fmt::print("uniform  {:.3f} s, {} samples: {:.2f} times as long\n", seconds, samples, seconds / adaptive.seconds);
}

}  // namespace

void bench_clean(Device& device, const Scene& scene, const CleanOptions& options) {
    Warnings warnings;
    const PackedScene packed = pack_scene(scene, warnings);
    const Picture truth = reference_of(device, packed, options.reference);
    Renderer renderer(device, packed);
    options.noise > 0 ? measure_adaptive(renderer, options.noise, truth)
                      : measure_denoisers(renderer, scene.render, truth, options.picture_prefix);
}

}  // namespace blitray
