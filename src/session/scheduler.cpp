#include "session/scheduler.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include <fmt/format.h>

namespace blitray {
namespace {

// Long enough that draining a GPU's pool at the end of each round costs little.
constexpr double kSecondsPerRound = 0.4;
constexpr double kSecondsPerInteractiveRound = 0.1;  // an edit drops it
constexpr double kFirstPathsOfGpu = 1 << 24;         // half a second even on a small one
constexpr double kRoundGrowth = 16;
constexpr double kGraceForPaths = 0.3;        // seconds in which those under way may end, once sampling is to stop
constexpr double kGraceForFirstSample = 0.4;  // past a time limit
constexpr uint32_t kFirstNoiseCheck = 32;

// 32, 48, 64, 96, 128 and so on.
uint32_t next_noise_check(uint32_t samples) {
    return samples < kFirstNoiseCheck ? kFirstNoiseCheck : (samples | (std::bit_floor(samples) / 2 - 1)) + 1;
}

template <class To, class From>
std::span<To> viewed_as(std::vector<From>& values) {
    return {reinterpret_cast<To*>(values.data()), values.size() * sizeof(From) / sizeof(To)};
}

}  // namespace

Scheduler::Scheduler(Renderer& renderer, Team& team, SamplingPlan plan, Fingerprint fingerprint, Policy policy)
    : renderer_(renderer),
      team_(team),
      plan_(std::move(plan)),
      fingerprint_(std::move(fingerprint)),
      policy_(policy),
      state_{plan_.first, plan_.first, plan_.noise, {}},
      speeds_(team.size()) {
    progress_.samples_by_rank.resize(team.size());
    if (plan_.window.z == 0) plan_.window = {0, 0, renderer.size()};
    if (plan_.noise > 0 || !plan_.checkpoint.empty() || size_of(plan_.window) != renderer.size()) activate_window();
    if (!plan_.checkpoint.empty()) resume();
    choose_pixels();
}

void Scheduler::activate_window() {
    state_.active.assign(renderer_.film().pixel_count(), 0);
    for (size_t y = plan_.window.y; y < plan_.window.y + plan_.window.w; ++y)
        std::fill_n(&state_.active[y * renderer_.size().x + plan_.window.x], plan_.window.z, 1);
}

void Scheduler::set_rules(const SamplingPlan& plan) {
    const bool is_other_noise = plan.noise != plan_.noise;
    if (plan.seconds != plan_.seconds) is_out_of_time_ = plan.seconds > 0 && progress_.seconds >= plan.seconds;
    plan_.end = plan.end;
    plan_.seconds = plan.seconds;
    plan_.noise = state_.noise = plan.noise;
    if (!std::exchange(was_cut_short_, false) && !is_other_noise) return;
    if (is_other_noise || state_.active.empty()) activate_window();
    ahead_.assign(state_.active.size(), plan_.first);
    count_ahead();
    start_from_least();
    choose_pixels();
}

void Scheduler::resume() {
    ahead_.assign(state_.active.size(), plan_.first);
    std::optional<SamplingState> saved;
    if (team_.rank() == 0)
        saved = read_checkpoint(plan_.checkpoint, fingerprint_, renderer_.film(), plan_.trusts_checkpoint);
    if (saved && saved->first != plan_.first) {
        throw Error({plan_.checkpoint.string()},
                    fmt::format("the checkpoint's samples start at {}, not {}; it is left as it is", saved->first,
                                plan_.first));
    }
    if (saved) {
        count_ahead();
        // Under another noise level, every pixel is judged anew.
        if (saved->noise == plan_.noise) state_.active = std::move(saved->active);
    }
    team_.broadcast(state_.active);
    team_.broadcast(viewed_as<uint8_t>(ahead_));
    start_from_least();
}

void Scheduler::count_ahead() {
    const auto counts = renderer_.window_of<FilmCount>(renderer_.film().view().counts, {0, 0, renderer_.size()});
    auto ahead = ahead_.begin();
    for (const Rows rows : bands_of(renderer_.size())) {
        for (const FilmCount& count : counts(rows)) *ahead++ += count.samples + count.nonfinite;
    }
}

void Scheduler::start_from_least() {
    progress_.samples = progress_.resumed_at = std::ranges::max(ahead_) - plan_.first;
    state_.next = plan_.first + progress_.samples;
    for (size_t i = 0; i < ahead_.size(); ++i)
        state_.next = state_.active[i] != 0 ? std::min(state_.next, ahead_[i]) : state_.next;
}

// Those that are active, and waiting for the next sample.
void Scheduler::choose_pixels() {
    if (!ahead_.empty() && std::ranges::max(ahead_) <= state_.next) ahead_ = std::vector<uint32_t>();
    const glm::uvec2 size = renderer_.size();
    const size_t all = renderer_.film().pixel_count();
    chosen_ = all - std::ranges::count(state_.active, 0);
    progress_.share_active = static_cast<double>(chosen_) / plan_.window.z / plan_.window.w;
    has_active_pixels_ = chosen_ > 0;
    if (!has_active_pixels_) return;
    std::vector<uint32_t> pixels;
    if (chosen_ < all || !ahead_.empty()) {
        pixels.reserve(chosen_);
        // In the order of banded_pixel.
        for (uint32_t top = 0; top < size.y; top += 4) {
            for (uint32_t x = 0; x < size.x; ++x) {
                for (uint32_t i = top * size.x + x; i < std::min(top + 4, size.y) * size.x; i += size.x) {
                    if (state_.active[i] != 0 && (ahead_.empty() || ahead_[i] <= state_.next)) pixels.push_back(i);
                }
            }
        }
        chosen_ = pixels.size();
    }
    renderer_.restrict_to(pixels);
}

// Up to here the same pixels get samples.
uint32_t Scheduler::segment_end() const {
    uint32_t end = plan_.noise > 0 ? std::min(plan_.end, next_noise_check(state_.next)) : plan_.end;
    for (const uint32_t sample : ahead_) end = sample > state_.next ? std::min(end, sample) : end;
    return end;
}

// Only a pass of one sample can be cut short on a GPU, so this has to be quick even if every path is as long as it may
// be.
uint32_t Scheduler::first_share_of_gpu(uint32_t most) const {
    constexpr double kBouncesAllowedFor = 64;
    constexpr double kMostBouncesInASecond = 4096;  // each is a round of launches, however few paths are left
    const double bounces = renderer_.view().settings.bounces;
    const double unmeasured = bounces > kMostBouncesInASecond
                                  ? 0
                                  : kFirstPathsOfGpu * kBouncesAllowedFor / std::max(bounces, kBouncesAllowedFor);
    const double paths = std::max(unmeasured, kSecondsPerRound * renderer_.paths_per_second());
    return static_cast<uint32_t>(std::clamp<double>(paths / static_cast<double>(chosen_), 1, most));
}

// Each member gets as many samples as it can do in the same time. All members work out the same numbers.
std::vector<uint32_t> Scheduler::shares(uint32_t most) const {
    if (policy_ == Policy::interactive) {
        // At most as many as there are, so that the first frames come quickly.
        const double fitting = kSecondsPerInteractiveRound * speeds_[0] / static_cast<double>(chosen_);
        return {static_cast<uint32_t>(std::clamp<double>(std::min<double>(fitting, progress_.samples), 1, most))};
    }
    std::vector<uint32_t> counts(speeds_.size());
    const bool watches_clock = plan_.seconds > 0 || !plan_.checkpoint.empty();
    if (counts.size() == 1 && speeds_[0] == 0 && renderer_.device().finishes_passes() && !watches_clock)
        return {first_share_of_gpu(most)};
    if (std::ranges::count(speeds_, 0.0) > 0) {
        for (size_t i = 0; i < counts.size() && most > 0; ++i) most -= counts[i] = speeds_[i] == 0 ? 1 : 0;
        return counts;
    }
    const double speed = std::accumulate(speeds_.begin(), speeds_.end(), 0.0);
    const double per_second = speed / static_cast<double>(chosen_);
    // A slow member needs a round long enough for a sample or two.
    double seconds = std::clamp(2 * static_cast<double>(chosen_) / std::ranges::min(speeds_), kSecondsPerRound, 5.0);
    if (!plan_.checkpoint.empty()) seconds = std::min(seconds, plan_.checkpoint_seconds);
    if (plan_.seconds > 0) seconds = std::min(seconds, plan_.seconds - progress_.seconds);
    const double total =
        std::clamp<double>(std::min(std::round(seconds * per_second), kRoundGrowth * last_round_), 1, most);
    uint32_t given = 0;
    for (size_t i = 0; i < counts.size(); ++i) given += counts[i] = static_cast<uint32_t>(total * speeds_[i] / speed);
    // Each that is left goes to whoever would finish it first.
    for (; given < static_cast<uint32_t>(total); ++given) {
        size_t best = 0;
        for (size_t i = 1; i < counts.size(); ++i)
            best = (counts[i] + 1) / speeds_[i] < (counts[best] + 1) / speeds_[best] ? i : best;
        ++counts[best];
    }
    return counts;
}

// If one member of a team stops early, the later samples of the others would leave gaps, and have to go. That is only
// possible if their films hold nothing else, so the films are collected before a long round.
bool Scheduler::prepare_to_cut(const std::vector<uint32_t>& counts) {
    constexpr double kLongRound = 1;
    constexpr double kShareSpentCollecting = 0.05;
    double seconds = 0;
    for (size_t i = 0; i < counts.size(); ++i) {
        if (counts[i] > 0) seconds = std::max(seconds, counts[i] * static_cast<double>(chosen_) / speeds_[i]);
    }
    if (seconds > std::max(kLongRound, seconds_to_collect_ / kShareSpentCollecting)) collect_films();
    return is_collected_;
}

Interruption Scheduler::interruption(uint32_t samples, const GivesUp& is_interrupted) const {
    if (policy_ == Policy::interactive) return [=] { return is_interrupted() ? Stop::at_once : Stop::no; };
    const double limit = plan_.seconds + (progress_.samples == 0 ? kGraceForFirstSample : 0);
    const GivesUp is_due = [=, this] {
        return is_interrupted() || (plan_.seconds > 0 && seconds_since(started_) > limit);
    };
    const bool may_drop_paths = samples == 1 || team_.rank() > 0;
    return [=, this, is_overdue = after_grace(kGraceForPaths, is_due)] {
        if (is_overdue()) return may_drop_paths ? Stop::at_once : Stop::between_pixels;
        return team_.size() == 1 && is_due() ? Stop::between_pixels : Stop::no;
    };
}

// Returns whether to go on.
bool Scheduler::run_round(const GivesUp& is_interrupted) {
    // The pixels that are left may be the slow ones, and new ones may be slower still.
    for (double& speed : speeds_)
        speed = chosen_ > measured_on_ ? 0 : speed * static_cast<double>(chosen_) / static_cast<double>(measured_on_);
    measured_on_ = chosen_;
    std::vector<uint32_t> counts = shares(segment_end() - state_.next);
    const uint32_t own = counts[team_.rank()];
    const uint32_t first = std::accumulate(counts.begin(), counts.begin() + team_.rank(), state_.next);

    const Interruption should_stop = prepare_to_cut(counts) ? interruption(own, is_interrupted) : Interruption();
    const Clock::time_point start = Clock::now();
    const PassResult pass = own == 0 ? PassResult() : renderer_.render_pass({first, own}, should_stop);
    const double speed = own == 0 ? speeds_[team_.rank()] : own * static_cast<double>(chosen_) / seconds_since(start);
    if (pass.is_whole) renderer_.paths_per_second() = speed;

    enum : size_t {
        kSpeed,
        kRays,
        kWhole,
        kFinished,
        kUnstarted,
        kInterrupted,
        kSeconds,
        kSinceSaved,
        kToCollect,
        kNumbers
    };
    const double numbers[kNumbers] = {speed,
                                      static_cast<double>(pass.rays),
                                      pass.is_whole ? 1.0 : 0.0,
                                      static_cast<double>(pass.finished),
                                      static_cast<double>(pass.unstarted),
                                      is_interrupted() ? 1.0 : 0.0,
                                      seconds_since(started_),
                                      seconds_since(saved_),
                                      seconds_to_collect_here_};
    const std::vector<double> all = team_.gather(numbers);
    bool is_whole = true;
    progress_.seconds = 0;
    for (size_t i = 0; i < counts.size(); ++i) {
        speeds_[i] = all[kNumbers * i + kSpeed];
        is_whole &= all[kNumbers * i + kWhole] != 0;
        progress_.rays += static_cast<uint64_t>(all[kNumbers * i + kRays]);
        progress_.interrupted |= all[kNumbers * i + kInterrupted] != 0;
        progress_.seconds = std::max(progress_.seconds, all[kNumbers * i + kSeconds]);
    }
    if (!is_whole) std::fill(counts.begin() + 1, counts.end(), 0);
    counts[0] -= static_cast<uint32_t>(all[kUnstarted]);
    if (!is_whole && team_.rank() > 0) renderer_.film().clear();
    for (size_t i = 0; i < counts.size(); ++i) progress_.samples_by_rank[i] += counts[i];
    checkpoint_is_due_ = all[kSinceSaved] >= plan_.checkpoint_seconds;
    seconds_to_collect_ = all[kToCollect];
    is_collected_ = team_.size() == 1 || !is_whole;
    last_round_ = std::accumulate(counts.begin(), counts.end(), 0U);
    progress_.samples = std::max(progress_.samples, state_.next + last_round_ - plan_.first);
    state_.next += is_whole ? last_round_ : static_cast<uint32_t>(all[kFinished]);
    was_cut_short_ = !is_whole;
    if (!is_whole) return false;

    // Another sample is worth it if at least half of it fits.
    const double one_sample = static_cast<double>(chosen_) / std::ranges::max(speeds_);
    const double margin = renderer_.device().finishes_passes() || team_.size() > 1 ? 0.5 * one_sample : 0;
    return !progress_.interrupted && (plan_.seconds == 0 || progress_.seconds + margin < plan_.seconds);
}

void Scheduler::collect_films() {
    if (std::exchange(is_collected_, true)) return;
    const Clock::time_point start = Clock::now();
    Device& device = renderer_.device();
    renderer_.film().for_each_piece([&](DeviceSpan<uint8_t> piece) {
        // Two counts share a word, and neither can overflow into the other.
        std::vector<uint64_t> words = device.read(piece.as<uint64_t>());
        team_.add_up(words);
        if (team_.rank() == 0) device.write<uint64_t>(piece.as<uint64_t>(), words);
    });
    if (team_.rank() > 0) renderer_.film().clear();
    seconds_to_collect_here_ = seconds_since(start);
}

void Scheduler::stop_converged_pixels() {
    collect_films();
    if (team_.rank() == 0) {
        const DeviceArray<uint8_t> active(renderer_.device(), state_.active);
        const glm::uvec2 size = renderer_.size();
        renderer_.device().run(NoiseJob{size.x, size.y, renderer_.develop(), state_.next, plan_.noise, active.span()},
                               size);
        state_.active = active.download();
    }
    team_.broadcast(state_.active);
}

void Scheduler::save_checkpoint() {
    if (plan_.checkpoint.empty()) return;
    collect_films();
    progress_.unsaved.reset();
    try {
        if (team_.rank() == 0) write_checkpoint(plan_.checkpoint, fingerprint_, state_, renderer_.film());
    } catch (const std::exception&) {
        progress_.unsaved = current_error_at({plan_.checkpoint.string()});
    }
    saved_ = Clock::now();
}

// Time between runs does not count.
void Scheduler::start_clock() {
    saved_ = Clock::now();
    started_ = saved_ - std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(progress_.seconds));
    progress_.interrupted = false;
}

// Returns whether to go on.
bool Scheduler::advance(const GivesUp& is_interrupted) {
    const uint32_t check = next_noise_check(state_.next);
    const uint32_t end = segment_end();
    const bool goes_on = chosen_ == 0 || run_round(is_interrupted);
    if (chosen_ == 0) state_.next = end;
    is_out_of_time_ = !goes_on && !progress_.interrupted && plan_.seconds > 0;
    if (plan_.noise > 0 && state_.next == check) stop_converged_pixels();
    if (state_.next == end) choose_pixels();
    return goes_on && !is_done();
}

bool Scheduler::step(const GivesUp& is_interrupted) {
    start_clock();
    if (!is_done()) advance(is_interrupted);
    return !was_cut_short_;
}

SamplingProgress Scheduler::run(const GivesUp& is_interrupted,
                                const std::function<void(const SamplingProgress&)>& report) {
    start_clock();
    std::ranges::fill(speeds_, 0);
    const uint32_t start = state_.next;
    for (bool goes_on = !is_done(); goes_on;) {
        goes_on = advance(is_interrupted);
        progress_.share_done = std::max(static_cast<double>(state_.next - start) / (plan_.end - start),
                                        plan_.seconds > 0 ? std::min(progress_.seconds / plan_.seconds, 1.0) : 0);
        if (report) report(progress_);
        if (team_.size() == 1 && goes_on && is_interrupted()) {
            progress_.interrupted = true;
            break;
        }
        if (goes_on && std::exchange(checkpoint_is_due_, false)) save_checkpoint();
    }
    collect_films();
    progress_.seconds = seconds_since(started_);
    return progress_;
}

size_t sampling_bytes_per_pixel(const SamplingPlan& plan, glm::uvec2 film_size) {
    const bool may_choose_pixels = !plan.checkpoint.empty() || plan.noise > 0 || size_of(plan.window) != film_size;
    // A flag; the list of pixels, also on the device; and where each one stands, with its saved flag.
    return (may_choose_pixels ? 1 + 2 * sizeof(uint32_t) : 0) + (plan.checkpoint.empty() ? 0 : sizeof(uint32_t) + 1);
}

SamplingProgress add_samples(Renderer& renderer, SampleRange samples, double seconds) {
    Team alone;
    const SamplingPlan plan{samples.first, samples.first + samples.count, seconds};
    return Scheduler(renderer, alone, plan).run([] { return false; }, {});
}

}  // namespace blitray
