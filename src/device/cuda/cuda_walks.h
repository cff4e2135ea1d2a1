// Runs walks in rounds: the rays of all that are under way are traced as one batch.
#pragma once

#include "device/cuda/cuda_batches.h"

namespace blitray {

// The calling thread has to have selected the device.
class CudaWalks {
public:
    CudaWalks(DeviceMemory& memory, const cudaDeviceProp& card, Launcher launcher, CudaBatches& batches)
        : memory_(memory), card_(card), launcher_(launcher), batches_(batches), count_(memory, 1), arrays_(memory) {}

    void run(const WalkJob& job, uint32_t count, const GivesUp& gives_up);

    // As Device's working memory.
    size_t bytes() const;
    void release();

private:
    void reserve(uint32_t walks);

    template <class Job>
    void run_group(const Job& job, uint32_t first, uint32_t count);

    DeviceMemory& memory_;
    const cudaDeviceProp& card_;
    Launcher launcher_;
    CudaBatches& batches_;
    DeviceArray<uint32_t> count_;  // one
    DeviceArena arrays_;
    uint32_t capacity_ = 0;
    DeviceSpan<uint8_t> states_;
    DeviceSpan<Hit> hits_;
    WalkQueue queues_[2];
};

}  // namespace blitray
