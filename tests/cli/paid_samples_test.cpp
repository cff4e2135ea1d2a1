// Samples that were paid for reach the disk, and stopping is prompt.
#include <sys/resource.h>

#include "formats/images/exr.h"
#include "scene/host_memory.h"
#include "tests/support/cli.h"
#include "tests/support/slowdown.h"

namespace blitray::testing {
namespace {

// Every path has all of its 16,384 bounces.
constexpr const char* kMirrorRoom = R"(render = { bounces = 16384, roulette_start = 16384 }
material.mirror = { metallic = 1, roughness = 0, color = 1, emission = 0.001, emit_both_sides = true }
collider = [{ shape = "box", size = 20, material = "mirror" }]
[camera]
)";

// The second that is promised, and as much again for a busy machine.
constexpr double kPrompt = 2 * kSlowdown;

class PaidSamples : public Cli {
protected:
    // Sends the signal once `log` has `word`, and returns how long the program went on after it.
    double seconds_to_stop(const std::string& command, const std::string& signal,
                           const std::string& word = "rendering") {
        run(
            fmt::format(": >log; {} 2>log & until grep -q -e '{}' -e error log; do sleep 0.01; done; sleep 0.5; "
                        "date +%s.%N; kill -{} $!; wait $!; echo $?; date +%s.%N",
                        command, word, signal));
        double sent = 0;
        double ended = 0;
        std::istringstream(out) >> sent >> status >> ended;
        err = read_text(files / "log");
        return ended - sent;
    }

    int status = 0;
};

TEST_F(PaidSamples, ADenoiserThatFailsGivesWayToTheBuiltInOne) {
    files.write("broken.c", R"(void* oidnNewDevice(int type) { return 0; }
        void oidnReleaseDevice(void* device) {}
        int oidnGetDeviceError(void* device, const char** why) { *why = "no device"; return 5; })");
    succeed("mkdir lib && cc -shared -fPIC broken.c -o lib/libOpenImageDenoise.so.2");
    succeed("BLITRAY_OIDN=. blitray render assets/knot.ply --size 16x16 --spp 2 --denoise -o a.exr");
    EXPECT_TRUE(contains(err, "built-in filter, because Open Image Denoise failed: no device"));
    succeed("blitray render assets/knot.ply --size 16x16 --spp 2 --denoiser wavelet -o b.exr");
    EXPECT_TRUE(same("a.exr", "b.exr"));
    expect_refusal("BLITRAY_OIDN=. blitray render grey.toml --denoiser oidn", "no device");
    EXPECT_FALSE(contains(err, "rendering"));
}

TEST_F(PaidSamples, OneBadOutputCostsOnlyItself) {
    succeed("ln -s /dev/full full.png && ln -s /dev/full f_0.png && blitray render grey.toml -o good.exr");
    expect_refusal("blitray render grey.toml -o full.png -o second.exr --stats s.json",
                   "full.png: error: cannot write: no space");
    EXPECT_TRUE(same("second.exr", "good.exr") && fs::exists(files / "s.json"));
    expect_refusal("blitray render grey.toml --turntable 2 -o f_#.png -o f_#.exr --stats /dev/full", "f_0.png: error");
    EXPECT_TRUE(fs::exists(files / "f_0.exr") && fs::exists(files / "f_1.png"));
    expect_refusal("blitray render grey.toml --samples 0:1 -o part.exr && blitray merge part.exr -o full.png -o m.exr",
                   "full.png: error");
    EXPECT_TRUE(fs::exists(files / "m.exr"));
}

TEST_F(PaidSamples, APictureWithNowhereToGoIsRescuedAndEndsTheSequence) {
    expect_refusal("ln -s /dev/full f_0.png; mkdir tmp; TMPDIR=tmp blitray render grey.toml --turntable 2 -o f_#.png",
                   "wrote tmp/");
    succeed("test -s tmp/*/f_0.png && ! test -e f_1.png");
}

TEST_F(PaidSamples, ClosedMessageStreamsCostNothing) {
    succeed(
        "blitray render grey.toml -o good.pfm && blitray render grey.toml --checkpoint c -o closed.pfm <&- >&- 2>&-");
    succeed("{ sleep 0.2; blitray render grey.toml -o piped.pfm 2>&1; } | true");
    EXPECT_TRUE(same("closed.pfm", "good.pfm") && same("piped.pfm", "good.pfm"));
    seconds_to_stop("blitray render grey.toml --size 99x99 --spp 16000000 -o hung_up.pfm", "HUP");
    EXPECT_TRUE(fs::exists(files / "hung_up.pfm"));
}

TEST_F(PaidSamples, ACheckpointThatCannotBeWrittenDoesNotEndTheRender) {
    expect_refusal(
        "ulimit -f 100; blitray render grey.toml --size 64x64 --time 1 --checkpoint c --checkpoint-every 0.1 --stats "
        "s.json",
        "c: warning: cannot write: file too large; the render goes on");
    EXPECT_GT(json("s.json")["render_seconds"], 0.8);
    EXPECT_TRUE(fs::exists(files / "grey.png"));
}

#ifndef BLITRAY_SANITIZE
TEST_F(PaidSamples, UnderAnyLimitOnMemoryARenderIsRefusedAtOnceOrFinished) {
    int finished = 0;
    int refused = 0;
    for (int megabytes = 300; megabytes < 1200 && finished < 2; megabytes += 20) {
        const int result = run(fmt::format(
            "rm -f c; ulimit -v {}000; taskset -c 0 blitray render grey.toml --device cpu --size 2048x1080 --spp 1 "
            "--checkpoint c --aov albedo,id -o a.exr -o a.png",
            megabytes));
        finished += result == 0 ? 1 : 0;
        refused += result == 0 ? 0 : 1;
        EXPECT_TRUE(result == 0 || (contains(err, "this render needs") && !contains(err, "rendering"))) << err;
    }
    EXPECT_TRUE(finished > 0 && refused > 0);
}

TEST_F(PaidSamples, ThePeakOfMemoryIsWhatTheCheckCounted) {
    succeed(
        "blitray render grey.toml --device cpu --threads 2 --size 4096x2160 --spp 1 --checkpoint c --aov "
        "albedo,normal,depth,id "
        "-o a.exr -o a.png --stats s.json");
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    EXPECT_NEAR(1024.0 * static_cast<double>(usage.ru_maxrss) / json("s.json")["counted_bytes"].get<double>(), 1, 0.15);
}
#endif

TEST(HostMemory, IsTheLeastThatMachineAndCgroupsLeave) {
    const Scratch root;
    root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    4000 kB\nSwapFree: 1000 kB\n");
    EXPECT_EQ(free_host_bytes(root / ""), 5000U * 1024);
    root.write("proc/self/cgroup", "4:memory:/old/job\n0::/slurm/job\n");
    root.write("sys/fs/cgroup/slurm/job/memory.max", "max\n");
    root.write("sys/fs/cgroup/slurm/memory.max", "900000\n");
    root.write("sys/fs/cgroup/slurm/memory.current", "500000\n");
    root.write("sys/fs/cgroup/slurm/memory.stat", "anon 200000\ninactive_file 250000\nactive_file 50000\n");
    EXPECT_EQ(free_host_bytes(root / ""), 700000U);
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "300000\n");
    root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "100000\n");
    EXPECT_EQ(free_host_bytes(root / ""), 200000U);
}

TEST_F(PaidSamples, StoppingIsPromptAtAnyNumberOfBounces) {
    files.write("room.toml", kMirrorRoom);
    EXPECT_LT(seconds_to_stop("blitray render room.toml --size 1280x720 -o cut.pfm", "INT"), kPrompt);
    EXPECT_EQ(status, 130);
    EXPECT_TRUE(fs::exists(files / "cut.pfm"));
    succeed("blitray render room.toml --size 1280x720 --time 0.5 --stats s.json");
    EXPECT_LT(json("s.json")["render_seconds"], 0.5 + kPrompt);
    EXPECT_TRUE(contains(err, "was stopped with no sample in"));
}

TEST_F(PaidSamples, OneCtrlCThatArrivesTwiceCountsOnce) {
    files.write("room.toml", kMirrorRoom);
    seconds_to_stop("blitray render room.toml --size 1280x720 -o cut.pfm", "INT $!; sleep 0.02; kill -INT");
    EXPECT_TRUE(fs::exists(files / "cut.pfm"));
}

TEST_F(PaidSamples, ATeamStopsPromptlyToo) {
    if (!has_mpi()) GTEST_SKIP() << "needs mpirun and the MPI module";
    files.write("room.toml", kMirrorRoom);
    succeed(kMpirun + "-n 2 blitray render room.toml --size 1280x720 --time 0.5 --stats s.json");
    EXPECT_LT(json("s.json")["render_seconds"], 0.5 + kPrompt);
}

// A sample takes longer than the time given, and its paths are of all lengths, so some end and some are dropped.
TEST_F(PaidSamples, PathsThatWereDroppedAreTracedAgainOnResuming) {
    files.write("cloud.toml", R"(render.bounces = 16384
        environment.color = 1
        camera = { position = [0, 0, 2], target = [0, 0, 0] }
        material.cloud = { boundary = true, scattering = 100 }
        collider = [{ shape = "sphere", material = "cloud" }])");
    const std::string render =
        fmt::format("blitray render cloud.toml --spp 2 --size {} ", gpu() == nullptr ? "160x160" : "4096x4096");
    succeed(render + "-o whole.pfm");
    for (const std::string& launcher : {std::string(), has_mpi() ? kMpirun + "-n 2 " : ""}) {
        succeed(
            fmt::format("rm -f c; {0}{1} --threads 1 --time 0.01 --checkpoint c --stats s.json && {1} --checkpoint c "
                        "-o resumed.pfm",
                        launcher, render));
        EXPECT_LT(json("s.json")["mean_spp"], 2);
        EXPECT_GT(json("s.json")["mean_spp"], 0);
        EXPECT_TRUE(same("resumed.pfm", "whole.pfm"));
    }
}

TEST_F(PaidSamples, ASignalCutsDenoisingAndWaitingForAPipeShort) {
    EXPECT_LT(
        seconds_to_stop(
            "blitray render assets/knot.ply --device cpu --threads 1 --size 1500x1500 --denoiser wavelet -o a.pfm",
            "TERM"),
        kPrompt);
    EXPECT_TRUE(contains(err, "the picture is not denoised: it was interrupted"));
    EXPECT_TRUE(fs::exists(files / "a.pfm"));
    EXPECT_LT(seconds_to_stop("mkfifo pipe.png; blitray render grey.toml -o pipe.png -o b.png", "TERM", "wrote b.png"),
              kPrompt);
    EXPECT_EQ(status, 143);
    succeed("cat pipe.png >piped.png & blitray render grey.toml -o pipe.png; wait");
    EXPECT_TRUE(same("piped.png", "b.png"));
}

}  // namespace
}  // namespace blitray::testing
