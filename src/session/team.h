// The processes that share one render. This base is a process on its own; mpi/ has the other kind.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace blitray {

// The calls up to `broadcast` have to be made by every member, in the same order. None waits without end.
class Team {
public:
    virtual ~Team() = default;

    virtual int rank() const { return 0; }
    virtual int size() const { return 1; }
    virtual int rank_on_machine() const { return 0; }

    // Every member's numbers, one member after another.
    virtual std::vector<double> gather(std::span<const double> own) { return {own.begin(), own.end()}; }

    // Rank 0's words become the sums over all members.
    virtual void add_up(std::span<uint64_t> /*words*/) {}

    // From rank 0.
    virtual void broadcast(std::span<uint8_t> /*bytes*/) {}

    struct Message {
        int from;
        std::string bytes;
    };
    virtual void send(int /*to*/, const std::string& /*bytes*/) {}
    virtual std::optional<Message> receive(bool /*waits*/) { return std::nullopt; }

    // Ends every member, after one has failed.
    virtual void abort() {}
};

// Under mpirun or srun this loads the MPI module beside the program. A member that has to wait for another for
// longer than `patience` seconds throws.
std::unique_ptr<Team> join_team(double patience);

}  // namespace blitray
