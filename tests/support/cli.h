// A fixture that runs the program as a user does.
#pragma once

#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "formats/files.h"
#include "tests/support/support.h"

namespace blitray::testing {

// Open MPI leaks, from plug-ins that are gone before LeakSanitizer could name them.
inline const std::string kMpirun =
    "timeout 100 env LSAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none "
    "--mca btl self,vader ";

class Cli : public ::testing::Test {
protected:
    void SetUp() override {
        files.write("grey.toml", "render = { size = [6, 4], spp = 2, tonemap = 'none' }\nenvironment.color = 0.25\n");
    }

    // A shell command in the scratch folder, with the program on the path.
    int run(const std::string& command) {
        const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
        const int status = std::system(fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >.out 2>.err",
                                                   (files / "").string(), programs.string(), command)
                                           .c_str());
        out = read_text(files / ".out");
        err = read_text(files / ".err");
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    void succeed(const std::string& command) { ASSERT_EQ(run(command), 0) << command << "\n" << err; }
    void expect_refusal(const std::string& command, std::string_view message, int status = 1) {
        EXPECT_EQ(run(command), status) << command;
        EXPECT_TRUE(contains(err, message));
    }
    nlohmann::json json(const std::string& name) { return nlohmann::json::parse(read_text(files / name)); }
    bool same(const std::string& a, const std::string& b) { return read_bytes(files / a) == read_bytes(files / b); }
    bool has_mpi() { return run("command -v mpirun && test -f $(command -v blitray)-mpi.so") == 0; }

    Scratch files;
    std::string out, err;
};

}  // namespace blitray::testing
