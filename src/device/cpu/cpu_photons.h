// Photons on the CPU.
#pragma once

#include "device/cpu/cpu_vectors.h"
#include "kernels/integrator/render_view.h"

namespace blitray {

// On the threads of the calling arena.
void run_photons(const PhotonJob& job, CpuForm form);

}  // namespace blitray
