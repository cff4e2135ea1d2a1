#include "film/denoise.h"

#include "device/work_queue.h"

namespace blitray {
namespace {

constexpr size_t kScratchPerPixel = 3;

}  // namespace

template <class Job>
void PictureDenoiser::run_job(const DenoiseRequest& request, const Job& job, const GivesUp& gives_up) {
    if (request.pace != DenoisePace::queued) return device_.run(job, request.size, gives_up);
    if constexpr (std::is_base_of_v<WaveletBuffers, Job>) {
        device_.queue().run(EachView<Job>{job}, request.noisy.size());
    } else {
        device_.queue().run(job, request.noisy.size());
    }
}

void PictureDenoiser::run_wavelets(const DenoiseRequest& request, DeviceSpan<DevelopedPixel> clean,
                                   const GivesUp& gives_up) {
    const DeviceSpan<Float4> scratch = scratch_.at_least(device_, kScratchPerPixel * clean.size());
    const auto part = [&](size_t i) { return scratch.subspan(i * clean.size(), clean.size()); };
    WaveletBuffers buffers{request.size.x, request.size.y, request.noisy, request.guides, part(0), part(1), part(2)};
    run_job(request, StartWaveletJob{buffers}, gives_up);
    for (int pass = 0; pass < kWaveletPasses; ++pass) {
        std::swap(buffers.from, buffers.to);
        run_job(request,
                WaveletJob{buffers, 1 << pass, pass + 1 == kWaveletPasses ? clean : DeviceSpan<DevelopedPixel>()},
                gives_up);
    }
}

bool PictureDenoiser::try_oidn(const DenoiseRequest& request, DeviceSpan<DevelopedPixel> clean, Warnings& warnings,
                               const GivesUp& gives_up) {
    const bool is_final = request.pace == DenoisePace::final;
    if (request.denoiser == Denoiser::wavelet || is_oidn_broken_ || (!is_final && device_.uses_host_memory()))
        return false;
    try {
        if (oidn_ == nullptr) oidn_ = std::make_unique<Oidn>(device_);
        if (!is_final && !oidn_->is_on_gpu()) return false;
        const bool is_queued = request.pace == DenoisePace::queued;
        if (is_queued) {
            WorkQueue& queue = device_.queue();
            queue.copy(clean, request.noisy);
            queue.mark();
            queue.lead(Oidn::kStream);
        } else {
            device_.copy_within(clean, request.noisy);
        }
        const size_t count = size_t{request.size.x} * request.size.y;
        for (size_t first = 0; first < clean.size(); first += count)
            oidn_->start(request.size, request.noisy.subspan(first, count), request.guides.subspan(first, count),
                         clean.subspan(first, count), is_final, gives_up);
        is_queued ? device_.queue().follow(Oidn::kStream) : oidn_->finish(gives_up);
        return true;
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception&) {
        if (is_final) warnings.add({}, "denoising with the built-in filter, because " + current_error().cause());
        is_oidn_broken_ = true;
        return false;
    }
}

DeviceSpan<const DevelopedPixel> PictureDenoiser::run(const DenoiseRequest& request, Warnings& warnings,
                                                      const GivesUp& gives_up) {
    const size_t count = request.noisy.size();
    const auto filter = [&](const DenoiseRequest& part, DeviceArray<DevelopedPixel>& storage) {
        const DeviceSpan<DevelopedPixel> clean = storage.at_least(device_, count);
        has_used_oidn_ = try_oidn(part, clean, warnings, gives_up);
        if (!has_used_oidn_) run_wavelets(part, clean, gives_up);
        return clean;
    };
    const DeviceSpan<DevelopedPixel> clean = filter(request, clean_);
    if (!request.has_alpha) return clean;

    const ClearnessJob job{request.noisy, request.guides, clearness_.at_least(device_, count),
                           guides_.at_least(device_, count)};
    run_job(request, job, gives_up);
    const DeviceSpan<DevelopedPixel> clearness =
        filter({request.size, job.clearness, job.guides, request.denoiser, false, request.pace}, clean_clearness_);
    run_job(request, TakeAlphaJob{request.size.x, request.size.y, request.noisy, clearness, clean}, gives_up);
    return clean;
}

DeviceArray<DevelopedPixel> denoise(Device& device, const WindowOnDevice<DevelopedPixel>& noisy,
                                    const WindowOnDevice<SurfacePixel>& guides, Denoiser denoiser, bool has_alpha,
                                    Warnings& warnings, const GivesUp& gives_up) {
    constexpr size_t kBytesOfOidn = size_t{2} << 30;
    const glm::uvec2 film_size(noisy.width, noisy.whole.size() / noisy.width);
    if (bytes_to_denoise(film_size, noisy.window, has_alpha) + kBytesOfOidn > device.free_bytes())
        device.release_working_memory();
    DeviceArray<DevelopedPixel> cropped_pixels;
    DeviceArray<SurfacePixel> cropped_guides;
    PictureDenoiser own(device);
    own.run({size_of(noisy.window), noisy.gathered(cropped_pixels), guides.gathered(cropped_guides), denoiser,
             has_alpha, DenoisePace::final},
            warnings, gives_up);
    return own.take_result();
}

size_t bytes_to_denoise(glm::uvec2 film_size, PixelWindow window, bool has_alpha) {
    constexpr size_t kCopy = sizeof(DevelopedPixel) + sizeof(SurfacePixel);
    const size_t more = (size_of(window) == film_size ? 0 : kCopy) + (has_alpha ? kCopy + sizeof(DevelopedPixel) : 0);
    return size_t{window.z} * window.w * (more + kScratchPerPixel * sizeof(Float4) + sizeof(DevelopedPixel));
}

}  // namespace blitray
