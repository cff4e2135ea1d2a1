// All the work that a device's queue takes.
#pragma once

#include <variant>

#include "kernels/batch/frames.h"
#include "kernels/film/clearness.h"
#include "kernels/film/extract.h"
#include "kernels/film/wavelet.h"

namespace blitray {

// A step of the wavelet filter, for buffers that hold many views. An item for each of their pixels.
template <class Job>
struct EachView {
    Job job;
};

template <class Job>
BLITRAY_FN void run_item(const EachView<Job>& all, size_t i) {
    const size_t pixels = size_t{all.job.width} * all.job.height;
    const auto narrow = [&](auto& span) {
        if (!span.empty()) span = part_of(span, i / pixels, pixels);
    };
    Job own = all.job;
    narrow(own.noisy);
    narrow(own.surfaces);
    narrow(own.edges);
    narrow(own.from);
    narrow(own.to);
    if constexpr (std::is_same_v<Job, WaveletJob>) narrow(own.result);
    run_pixel(own, i % pixels);
}

// An item for each pixel.
struct PictureJob {
    DeviceSpan<const DevelopedPixel> developed;
    size_t pixels_per_view;
    PictureTargets targets;
};

BLITRAY_FN void run_item(const PictureJob& job, size_t i) {
    job.targets.put(i, i % job.pixels_per_view, job.developed[i].color);
}

BLITRAY_FN void run_item(const ExtractJob& job, size_t i) { run_pixel(job, i); }
BLITRAY_FN void run_item(const ClearnessJob& job, size_t i) { run_pixel(job, i); }
BLITRAY_FN void run_item(const TakeAlphaJob& job, size_t i) { run_pixel(job, i); }

// Each is done by run_item(job, item), or by run_item(job, item, tracer).
using ItemJob = std::variant<InputJob, RepeatJob, MoverJob, MaterialJob, LampJob, ViewJob, PastJob, ViewSolidsJob,
                             BoxJob, EachView<StartWaveletJob>, EachView<WaveletJob>, PictureJob, ExtractJob, MaskJob,
                             DescribeHitsJob, WorldRaysJob, ClearnessJob, TakeAlphaJob>;

template <class Job, class Tracer>
BLITRAY_FN void run_any_item(const Job& job, size_t i, [[maybe_unused]] const Tracer& tracer) {
    if constexpr (std::is_same_v<Job, ViewSolidsJob> || std::is_same_v<Job, WorldRaysJob>) {
        run_item(job, i, tracer);
    } else {
        run_item(job, i);
    }
}

// Each is done by run_pixel<Mask>(job, view, pixel, tracer).
using ViewsJob = std::variant<LightJob, BatchLabelJob, GuideJob>;

}  // namespace blitray
