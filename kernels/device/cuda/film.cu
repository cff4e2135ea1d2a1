// Where paths start and end: the camera stage and the film stage.
#include "kernels/device/cuda/path_arrays.cuh"
#include "kernels/integrator/sorting.h"
#include "kernels/integrator/start.h"

namespace blitray {
namespace {

constexpr int kBlockSize = 256;

// Closes the last round's books, and decides how many new paths fill the queue.
__global__ void plan_round(const __grid_constant__ Wavefront w, uint32_t pixels, uint32_t samples,
                           RoundReport* report) {
    WavefrontCounters& c = w.counters[0];
    const bool is_stopped = *static_cast<volatile uint32_t*>(&report->is_stopped) != 0;
    const uint32_t survivors = is_stopped ? 0 : c.queued[kSurvivors];
    const FilmWord room = is_stopped ? 0 : w.capacity - survivors;
    const FilmWord all = static_cast<FilmWord>(pixels) * samples;
    const FilmWord first = ::min(atomicAdd(&w.started[0], room), all);
    const auto fresh = static_cast<uint32_t>(::min(all - first, room));
    c = {{},
         c.rays + c.paths + c.queued[kShadows],
         c.dropped + c.queued[kSurvivors] - survivors,
         survivors + fresh,
         survivors,
         static_cast<uint32_t>(first / samples),
         static_cast<uint32_t>(first % samples),
         0,
         {}};
    report->rays = c.rays;
    report->paths = c.paths;
}

// A pixel's samples start together, so that a warp's rays are alike.
template <bool IsGeneral>
__global__ void start_paths(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront w,
                            SampleRange samples) {
    const WavefrontCounters& c = w.counters[0];
    for (uint32_t i = thread_index(); c.first_new_path + i < c.paths; i += thread_count()) {
        const glm::uvec2 pixel = view.pixel_at(c.first_new_pixel + (c.first_new_sample + i) / samples.count);
        const Path path =
            start_path<IsGeneral>(view, pixel.x, pixel.y, samples.first + (c.first_new_sample + i) % samples.count);
        store_path<kFullShading>(w.paths, w.current + c.first_new_path + i, path, true, true);
    }
}

__global__ void sort_last_light(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront w) {
    for (uint32_t i = thread_index(); i < w.counters[0].queued[kEnded]; i += thread_count()) {
        const uint32_t slot = w.ended_slot(i);
        add_sorted(view, w.paths.light[slot].pixel, w.paths.sorting[slot].shadow, arrived(w, w.pending[slot]));
    }
}

// Neighbouring lanes often hold samples of one pixel. They are summed first, since atomics on one address take turns.
__global__ void finish_paths(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront w) {
    const uint32_t count = w.counters[0].queued[kEnded];
    for (uint32_t i = thread_index(); i - lane() < count; i += thread_count()) {
        constexpr uint32_t kNoPixel = 0xffffffffu;
        PathLight light{vec3(0), kNoPixel};
        if (i < count) {
            light = stream_in(w.paths.light[w.ended_slot(i)]);
            light.radiance += arrived(w, stream_in(w.pending[w.ended_slot(i)]));
        }
        if (!is_finite(light.radiance)) {
            add_sample(view.film, light);
            light.pixel = kNoPixel;
        }
        const bool leads = __shfl_up_sync(kAllLanes, light.pixel, 1) != light.pixel || lane() == 0;
        const uint32_t run = __ffs((__ballot_sync(kAllLanes, leads) >> 1 | 0x80000000u) >> lane());
        FilmSum sum = to_sum(light.radiance);
        for (uint32_t step = 1; __any_sync(kAllLanes, step < run); step *= 2) {
            const auto gather = [&](FilmWord& word) {
                const FilmWord further = __shfl_down_sync(kAllLanes, word, step);
                if (step < run) word += further;
            };
            for (FilmWord& word : sum.fraction) gather(word);
            for (FilmWord& word : sum.whole) gather(word);
        }
        if (leads && light.pixel != kNoPixel) add_samples(view.film, light.pixel, run, sum);
    }
}

}  // namespace

cudaError_t launch_camera_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront,
                                SampleRange samples, RoundReport* report) {
    plan_round<<<1, 1, 0, launcher.stream>>>(wavefront, view.pixel_count(), samples.count, report);
    const cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) return status;
    return launch_resident(
        view.camera.bends_rays() || view.scene.time_bits != 0 ? start_paths<true> : start_paths<false>, launcher,
        kBlockSize, view, wavefront, samples);
}

cudaError_t launch_film_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    if (view.scene.has(kSortedLight)) {
        const cudaError_t status = launch_resident(sort_last_light, launcher, kBlockSize, view, wavefront);
        if (status != cudaSuccess) return status;
    }
    return launch_resident(finish_paths, launcher, kBlockSize, view, wavefront);
}

cudaError_t probe_kernels() {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, plan_round);
}

}  // namespace blitray
