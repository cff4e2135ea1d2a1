// The host's view of the quick tree's kernels.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/bvh/quick_tree.h"

namespace blitray {

// What sorting and summing need beyond the arrays.
cudaError_t quick_tree_scratch(uint32_t pairs, size_t& bytes);

// Returns when the tree is done.
cudaError_t run_quick_tree(cudaStream_t stream, const QuickTreeArrays& arrays, uint32_t pairs, void* scratch,
                           size_t scratch_bytes, QuickTreeSize& size);

}  // namespace blitray
