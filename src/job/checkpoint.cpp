#include "job/checkpoint.h"

#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/files.h"

namespace blitray {
namespace {

constexpr std::string_view kSignature = "blitray checkpoint ";
constexpr int kCheckpointVersion = 1;
static_assert(sizeof(FilmSum) == 64 && sizeof(FilmCount) == 16, "another layout is another version");

template <class AnyCheckpoint, class Visit>
void for_each_stored_array(AnyCheckpoint& checkpoint, Visit visit) {
    visit(checkpoint.film.sums);
    visit(checkpoint.film.counts);
    visit(checkpoint.film.catcher);
    visit(checkpoint.state.active);
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

}  // namespace

void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint) {
    const SamplingState& state = checkpoint.state;
    const nlohmann::json header = {
        {"fingerprint", checkpoint.fingerprint}, {"first", state.first}, {"next", state.next}, {"noise", state.noise}};
    std::string bytes = fmt::format("{}{}\n{}\n", kSignature, kCheckpointVersion, header.dump());
    for_each_stored_array(checkpoint, [&](const auto& array) {
        if (!array.empty()) bytes.append(reinterpret_cast<const char*>(array.data()), std::span(array).size_bytes());
    });
    const uint32_t sum = checksum(0, std::as_bytes(std::span(bytes)));
    replace_file(file, bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum));
}

std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& file, const Fingerprint& wanted,
                                          const FilmView& film) {
    if (stamp_of(file) == FileStamp{}) return std::nullopt;
    const auto refusal = [&](const std::string& cause) {
        return Error({file.string()}, cause + "; it is left as it is, so remove it or name another --checkpoint");
    };
    const Bytes bytes = read_bytes(file);
    std::string_view rest = as_text(bytes);
    if (!rest.starts_with(kSignature)) throw refusal("this is not a blitray checkpoint");
    int version = 0;
    const std::string_view number = take_line(rest).substr(kSignature.size());
    std::from_chars(number.data(), number.data() + number.size(), version);
    if (version > kCheckpointVersion)
        throw refusal(
            fmt::format("the checkpoint has version {}, and this blitray reads up to {}", version, kCheckpointVersion));
    uint32_t sum = 0;
    if (rest.size() >= sizeof sum) memcpy(&sum, &bytes[bytes.size() - sizeof sum], sizeof sum);
    if (rest.size() < sizeof sum ||
        sum != checksum(0, std::as_bytes(std::span(bytes).first(bytes.size() - sizeof sum))))
        throw refusal("the checkpoint is damaged or cut short");
    rest.remove_suffix(sizeof sum);

    Checkpoint checkpoint;
    try {
        const nlohmann::json header = nlohmann::json::parse(take_line(rest));
        checkpoint.fingerprint = header.at("fingerprint").get<Fingerprint>();
        checkpoint.state = {
            header.at("first").get<uint32_t>(), header.at("next").get<uint32_t>(), header.at("noise").get<float>(), {}};
    } catch (const nlohmann::json::exception&) {
        throw refusal("the checkpoint is damaged");
    }
    if (const std::string parts = differing_parts(checkpoint.fingerprint, wanted); !parts.empty())
        throw refusal("the checkpoint is of another render, which differs in " + parts);
    checkpoint.film = {std::vector<FilmSum>(film.sums.size()), std::vector<FilmCount>(film.counts.size()),
                       std::vector<FilmSum>(film.catcher.size())};
    checkpoint.state.active.resize(film.counts.size());
    for_each_stored_array(checkpoint, [&](auto& array) {
        const size_t size = std::span(array).size_bytes();
        if (size > rest.size()) throw refusal("the checkpoint is damaged");
        if (size > 0) memcpy(array.data(), rest.data(), size);
        rest.remove_prefix(size);
    });
    return checkpoint;
}

}  // namespace blitray
