// A WorkQueue on the CPU's cores.
#pragma once

#include <memory>

#include <tbb/task_arena.h>

#include "device/cpu/cpu_vectors.h"
#include "device/work_queue.h"

namespace blitray {

std::unique_ptr<WorkQueue> make_cpu_queue(tbb::task_arena& arena, CpuForm form);

}  // namespace blitray
