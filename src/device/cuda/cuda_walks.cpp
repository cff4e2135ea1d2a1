#include "device/cuda/cuda_walks.h"

#include <algorithm>

namespace blitray {
namespace {

// A round has a fixed cost of two waits for the device, which this many walks outweigh.
constexpr uint32_t kMostWalks = 1u << 20;
constexpr uint32_t kLeastWalks = 1u << 12;
constexpr size_t kBytesPerWalk = kMostBytesOfWalk + sizeof(Hit) + 2 * (sizeof(Ray) + sizeof(uint32_t));

}  // namespace

size_t CudaWalks::bytes() const { return capacity_ * kBytesPerWalk; }

void CudaWalks::release() {
    capacity_ = 0;
    arrays_.clear();
}

// With little memory, it makes do with fewer.
void CudaWalks::reserve(uint32_t walks) {
    walks = std::clamp(walks, kLeastWalks, kMostWalks);
    if (walks <= capacity_) return;
    release();
    const size_t spare = memory_.free_bytes() / 2;
    while (walks / 2 >= kLeastWalks && walks * kBytesPerWalk > spare) walks /= 2;
    states_ = arrays_.allocate<uint8_t>(walks * kMostBytesOfWalk);
    memory_.zero(states_);  // the padding of a state is read with it, but never written
    hits_ = arrays_.allocate<Hit>(walks);
    for (WalkQueue& queue : queues_) queue = {arrays_.allocate<Ray>(walks), arrays_.allocate<uint32_t>(walks)};
    capacity_ = walks;
}

template <class Job>
void CudaWalks::run_group(const Job& job, uint32_t first, uint32_t count) {
    const auto queue = [&] { return WalkQueue{queues_[0].rays.subspan(0, count), queues_[0].walks}; };
    check(launch_start_walks(launcher_, job, first, states_, queue()), &card_);
    while (count > 0) {
        batches_.trace(job.view.scene, Query::closest_hit, {queue().rays, hits_});
        memory_.zero(count_.span());
        check(launch_continue_walks<Job>(launcher_, job, states_, queue(), hits_, queues_[1], count_.span()), &card_);
        count = count_.download()[0];
        std::swap(queues_[0], queues_[1]);
    }
}

void CudaWalks::run(const WalkJob& job, uint32_t count, const GivesUp& gives_up) {
    reserve(count);
    for (uint32_t first = 0; first < count; first += capacity_) {
        if (gives_up && gives_up()) throw Interrupted();
        std::visit([&](const auto& typed) { run_group(typed, first, std::min(capacity_, count - first)); }, job);
    }
}

}  // namespace blitray
