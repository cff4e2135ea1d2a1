#include "device/cpu/cpu_photons.h"

#include <tbb/parallel_for.h>

#include "device/cpu/cpu_tracer.h"
#include "kernels/integrator/photons.h"

namespace blitray {

void run_photons(const PhotonJob& job, CpuForm form) {
    tbb::parallel_for(0U, job.photons, [&](uint32_t i) { trace_photon(job, i, OwnRayTracer{form}); });
}

}  // namespace blitray
