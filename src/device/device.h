// Something that runs the kernels: a CUDA GPU, or all the cores of the CPU.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "accel/accelerator.h"
#include "device/cpu/cpu_vectors.h"
#include "device/device_memory.h"
#include "kernels/film/clearness.h"
#include "kernels/film/convergence.h"
#include "kernels/film/display.h"
#include "kernels/film/wavelet.h"
#include "kernels/geometry/ray_batch.h"
#include "kernels/integrator/history.h"
#include "kernels/integrator/walk_jobs.h"
#include "scene/clock.h"

namespace blitray {

// Work that is done once for each pixel, by run_pixel(job, pixel).
using PixelJob = std::variant<DevelopJob, StartWaveletJob, WaveletJob, NoiseJob, DisplayJob, ExtractJob, CostJob,
                              DevelopSortedJob, RelightJob, ClearnessJob, TakeAlphaJob, HistoryJob, LearningJob>;

using WalkJob = std::variant<IdentityJob, LabelJob, SurfaceJob, SolidsJob, CoverageJob>;

enum class Stop {
    no,
    between_pixels,  // each pixel gets all of the samples or none
    at_once          // the paths under way are dropped, which spoils the film unless the pass is of one sample
};

// Asked again and again during a pass, from any thread.
using Interruption = std::function<Stop()>;

struct PassResult {
    uint64_t rays = 0;
    bool is_whole = true;    // every pixel got its samples
    uint32_t finished = 0;   // of a renderer's: how many of the first ones every pixel got
    uint32_t unstarted = 0;  // and how many of the last ones no pixel got
};

struct TraceResult {
    double seconds;
    size_t first_bad_ray;  // of a caller's; SIZE_MAX if there is none
};

class WorkQueue;

// Every call returns when its work is done, but for those of its queue.
class Device : public DeviceMemory {
public:
    // "cpu" or "cuda:N".
    virtual std::string id() const = 0;
    virtual std::string description() const = 0;

    virtual bool uses_host_memory() const = 0;

    // Of a GPU, whether free or not.
    virtual size_t total_bytes() const { return 0; }

    // The least that `render` needs beyond scene and film.
    virtual size_t least_working_bytes() const = 0;

    // Whether it gives every pixel its samples even if it is told to stop between pixels.
    virtual bool finishes_passes() const { return false; }

    // What it holds now, and gives up until the next `render`.
    virtual size_t working_bytes() const { return 0; }
    virtual void release_working_memory() {}

    // Adds the samples to the film.
    virtual PassResult render(const RenderView& view, SampleRange samples, const Interruption& interrupted) = 0;

    // Adds them to the map of its view.
    virtual void trace_photons(const PhotonJob& job) = 0;

    // For any_hit, only Hit::found() means anything. Returns the seconds spent tracing.
    double trace(const SceneView& scene, Query query, DeviceSpan<const Ray> rays, DeviceSpan<Hit> hits) {
        return trace_batch(scene, query, {rays, hits}).seconds;
    }
    virtual TraceResult trace_batch(const SceneView& scene, Query query, const RayBatch& batch) = 0;

    // For this thread, until it uses another device.
    virtual WorkQueue& queue() = 0;

    // Empty on the CPU. It does not use this object.
    virtual QuickBuild tree_builder() const { return {}; }

    // These throw Interrupted if they give up.
    void run(const PixelJob& job, glm::uvec2 size, const GivesUp& gives_up = {}) { run_job(job, size, gives_up); }
    void walk(const WalkJob& job, uint32_t count, const GivesUp& gives_up = {}) { run_walks(job, count, gives_up); }

private:
    virtual void run_job(const PixelJob& job, glm::uvec2 size, const GivesUp& gives_up) = 0;
    virtual void run_walks(const WalkJob& job, uint32_t count, const GivesUp& gives_up) = 0;
};

struct DeviceChoice {
    enum class Kind { automatic, cpu, cuda };
    Kind kind = Kind::automatic;
    int index = 0;           // of the GPU; without `has_index`, among those that can be used
    int threads = 0;         // of the CPU; zero for all
    bool has_index = false;  // if not, the ranks on a machine take its GPUs in turn

    // Of the CPU; see CpuForm.
    Vectors most_vectors = Vectors::avx512;
    bool in_lanes = true;
};

// "auto", "cpu", "cuda" or "cuda:N".
std::optional<DeviceChoice> parse_device_choice(std::string_view text);

struct OpenedDevice {
    std::unique_ptr<Device> device;
    std::string why_not_cuda;  // if the automatic choice took the CPU
};

// Starting CUDA takes as long as loading a fair scene, so the two may overlap.
using FutureDevice = std::shared_future<OpenedDevice>;
FutureDevice already_open(OpenedDevice opened);

bool is_open(const FutureDevice& device);

// For a device that may not be open yet, so that the host can start building.
std::unique_ptr<Accelerator> accelerator_for(const FutureDevice& device);

// As Device::tree_builder. For a device that is not open yet, it waits only once it is used.
QuickBuild quick_builder_of(const FutureDevice& device);

// A GPU that was asked for and cannot be used is an error, which says what to do.
OpenedDevice open_device(const DeviceChoice& choice);

std::unique_ptr<Device> open_cpu_device(const DeviceChoice& choice);
std::unique_ptr<Device> open_cuda_device(int index);

// `build_seconds` leaves out allocating and copying.
WideBvh build_quick_tree_on_gpu(int index, std::span<const PairCorners> pairs, double* build_seconds = nullptr);

// Counts round among the GPUs that are not too old. If all are, it gives one for opening to say so.
int nth_usable_gpu(int n);

// Descriptions of the GPUs, in order. Throws as open_cuda_device does if there are none.
std::vector<std::string> list_cuda_devices();

// "CUDA 13.0", or that there is none in this build.
std::string cuda_build_description();

}  // namespace blitray
