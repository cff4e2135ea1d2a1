// A team of MPI ranks, as a module that the program only loads under a launcher.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "session/team.h"

namespace blitray {
namespace {

using namespace std::chrono_literals;

// MPI counts in ints.
constexpr size_t kMostAtOnce = size_t{1} << 26;

// Every call is of the kind that does not block, and is then waited for asleep. So a rank that waits leaves its core
// to the others, and notices when one of them has gone.
class MpiTeam final : public Team {
public:
    explicit MpiTeam(double patience) : patience_(patience) {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &rank_on_machine_);
        MPI_Comm_free(&machine);
    }
    ~MpiTeam() override { MPI_Finalize(); }

    int rank() const override { return rank_; }
    int size() const override { return size_; }
    int rank_on_machine() const override { return rank_on_machine_; }

    std::vector<double> gather(std::span<const double> own) override {
        const auto count = static_cast<int>(own.size());
        std::vector<double> all(own.size() * size_);
        MPI_Iallgather(own.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, MPI_COMM_WORLD, &request_);
        finish_request();
        return all;
    }

    void add_up(std::span<uint64_t> words) override {
        in_pieces(words, [this](uint64_t* first, int count) {
            MPI_Ireduce(rank_ == 0 ? MPI_IN_PLACE : first, first, count, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD,
                        &request_);
        });
    }

    void broadcast(std::span<uint8_t> bytes) override {
        in_pieces(bytes, [this](uint8_t* first, int count) {
            MPI_Ibcast(first, count, MPI_BYTE, 0, MPI_COMM_WORLD, &request_);
        });
    }

    void send(int to, const std::string& bytes) override {
        const uint64_t length = bytes.size();
        MPI_Isend(&length, 1, MPI_UINT64_T, to, kLengthTag, MPI_COMM_WORLD, &request_);
        finish_request();
        in_pieces(std::span(bytes), [&](const char* first, int count) {
            MPI_Isend(first, count, MPI_BYTE, to, kBytesTag, MPI_COMM_WORLD, &request_);
        });
    }

    std::optional<Message> receive(bool waits) override {
        MPI_Status status;
        int arrived = 0;
        wait_until([&] {
            // The first probe only makes MPI look at the network.
            for (int probe = 0; probe < 2 && arrived == 0; ++probe)
                MPI_Iprobe(MPI_ANY_SOURCE, kLengthTag, MPI_COMM_WORLD, &arrived, &status);
            return arrived != 0 || !waits;
        });
        if (arrived == 0) return std::nullopt;
        uint64_t length = 0;
        MPI_Irecv(&length, 1, MPI_UINT64_T, status.MPI_SOURCE, kLengthTag, MPI_COMM_WORLD, &request_);
        finish_request();
        Message message{status.MPI_SOURCE, std::string(length, '\0')};
        in_pieces(std::span(message.bytes), [&](char* first, int count) {
            MPI_Irecv(first, count, MPI_BYTE, message.from, kBytesTag, MPI_COMM_WORLD, &request_);
        });
        return message;
    }

    void abort() override { MPI_Abort(MPI_COMM_WORLD, 1); }

private:
    static constexpr int kLengthTag = 1;
    static constexpr int kBytesTag = 2;

    template <class IsDone>
    void wait_until(IsDone is_done) const {
        const auto start = std::chrono::steady_clock::now();
        for (int tries = 1; !is_done(); ++tries) {
            if (std::chrono::steady_clock::now() - start > patience_)
                throw std::runtime_error("another rank has not answered for " +
                                         std::to_string(lround(patience_.count())) + " s");
            if (tries % 64 == 0) std::this_thread::sleep_for(100us);
        }
    }

    void finish_request() {
        wait_until([this] {
            int done = 0;
            MPI_Test(&request_, &done, MPI_STATUS_IGNORE);
            return done != 0;
        });
    }

    template <class T, class Start>
    void in_pieces(std::span<T> all, Start start) {
        for (size_t first = 0; first < all.size(); first += kMostAtOnce) {
            start(all.data() + first, static_cast<int>(std::min(kMostAtOnce, all.size() - first)));
            finish_request();
        }
    }

    std::chrono::duration<double> patience_;
    MPI_Request request_ = MPI_REQUEST_NULL;
    int rank_ = 0;
    int size_ = 1;
    int rank_on_machine_ = 0;
};

}  // namespace
}  // namespace blitray

extern "C" __attribute__((visibility("default"))) blitray::Team* blitray_join_mpi(double patience) {
    return new blitray::MpiTeam(patience);
}
