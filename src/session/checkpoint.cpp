#include "session/checkpoint.h"

#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/checksum.h"
#include "session/stored_header.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSignature = "blitray checkpoint ";
// Version 2 also has the sorted layers, and is only written for a film that has any.
constexpr int kCheckpointVersion = 2;
constexpr size_t kLongestCheckpointHeader = 1 << 16;
static_assert(sizeof(FilmSum) == 64 && sizeof(FilmCount) == 16, "another layout is another version");

[[noreturn]] void refuse_checkpoint(const fs::path& file, const std::string& cause) {
    throw Error({file.string()}, cause + "; it is left as it is, so remove it or name another --checkpoint");
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

bool is_intact(InputFile& input) {
    constexpr size_t kPiece = size_t{1} << 22;
    uint32_t sum = 0;
    uint32_t stored = 0;
    const size_t end = input.size() - sizeof stored;
    for (input.seek(0); input.position() < end;) {
        const Bytes piece = input.read_up_to(std::min(kPiece, end - input.position()));
        sum = checksum(sum, std::as_bytes(std::span(piece)));
    }
    input.read(std::as_writable_bytes(std::span(&stored, 1)));
    return sum == stored;
}

}  // namespace

void write_checkpoint(const fs::path& file, const Fingerprint& fingerprint, const SamplingState& state,
                      const Film& film) {
    const nlohmann::json header = {
        {"fingerprint", fingerprint}, {"first", state.first}, {"next", state.next}, {"noise", state.noise}};
    replace_file(file, [&](std::ostream& out) {
        uint32_t sum = 0;
        const auto put = [&](std::string_view bytes) {
            sum = checksum(sum, std::as_bytes(std::span(bytes)));
            out << bytes;
        };
        put(fmt::format("{}{}\n{}\n", kSignature, film.view().sorted.empty() ? 1 : 2, header.dump()));
        film.for_each_piece([&](DeviceSpan<uint8_t> piece) { put(as_text(film.memory().read(piece))); });
        put(as_text(state.active));
        out.write(reinterpret_cast<const char*>(&sum), sizeof sum);
    });
}

void require_checkpoint_or_nothing(const fs::path& file) {
    if (stamp_of(file) != FileStamp{} && as_text(InputFile(file).read_up_to(kSignature.size())) != kSignature)
        refuse_checkpoint(file, "this is not a blitray checkpoint");
}

std::optional<SamplingState> read_checkpoint(const fs::path& file, const Fingerprint& wanted, Film& film,
                                             bool trusts_scene) {
    if (stamp_of(file) == FileStamp{}) return std::nullopt;
    require_checkpoint_or_nothing(file);
    InputFile input(file);
    const Bytes start = input.read_up_to(kLongestCheckpointHeader);
    std::string_view rest = as_text(start);
    int version = 0;
    const std::string_view number = take_line(rest).substr(kSignature.size());
    std::from_chars(number.data(), number.data() + number.size(), version);
    if (version > kCheckpointVersion) {
        refuse_checkpoint(file, fmt::format("the checkpoint has version {}, and this blitray reads up to {}", version,
                                            kCheckpointVersion));
    }
    if (!is_intact(input)) refuse_checkpoint(file, "the checkpoint is damaged or cut short");

    Fingerprint fingerprint;
    SamplingState state;
    try {
        const nlohmann::json header = parse_stored_header(take_line(rest), "noise");
        header.at("fingerprint").get_to(fingerprint);
        state = {
            header.at("first").get<uint32_t>(), header.at("next").get<uint32_t>(), header.at("noise").get<float>(), {}};
    } catch (const nlohmann::json::exception&) {
        refuse_checkpoint(file, "the checkpoint is damaged");
    }
    const Fingerprint trusted = with_scene_of(fingerprint, wanted);
    if (const std::string parts = differing_parts(trusts_scene ? trusted : fingerprint, wanted); !parts.empty()) {
        const bool may_be_trusted = differing_parts(trusted, wanted).empty();
        refuse_checkpoint(
            file, "the checkpoint is of another render, which differs in " + parts +
                      (may_be_trusted ? "; --trust-checkpoint carries on if only blitray's version has changed" : ""));
    }

    input.seek(start.size() - rest.size());
    const auto take = [&](size_t count) {
        if (input.position() + count + sizeof(uint32_t) > input.size())
            refuse_checkpoint(file, "the checkpoint is damaged");
        return input.read_up_to(count);
    };
    film.for_each_piece([&](DeviceSpan<uint8_t> piece) { film.memory().write<uint8_t>(piece, take(piece.size())); });
    state.active = take(film.pixel_count());
    return state;
}

std::unique_ptr<FileLock> lock_checkpoint(const fs::path& file) {
    // Each save replaces the checkpoint, so a lock on that would not last.
    const fs::path destination = destination_of(file);
    const std::string name = destination.filename();
    const uint32_t sum = checksum(0, std::as_bytes(std::span(name)));
    auto lock = std::make_unique<FileLock>(destination.parent_path() / fmt::format(".blitray-{:08x}.lock", sum));
    if (lock->is_held_by_another())
        throw Error({file.string()},
                    "another render is using this checkpoint; wait for it, or name another --checkpoint");
    return lock;
}

}  // namespace blitray
