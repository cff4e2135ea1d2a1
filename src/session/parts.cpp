#include "session/parts.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/files.h"
#include "session/stored_header.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kPartVersion = 1;
constexpr const char* kPartNote = "blitray.part";

// In the order of SurfacePixel's floats. The parts of 0.1 lack the last.
const std::vector<std::string> kGuideChannels = {"guide_albedo.R",   "guide_albedo.G", "guide_albedo.B",
                                                 "guide_distance.Y", "guide_normal.X", "guide_normal.Y",
                                                 "guide_normal.Z",   "guide_backdrop"};

// The channels that a film is stored in, with where their numbers are in it. Sums are stored as means.
struct FilmChannels {
    struct Count {
        std::string name;
        uint32_t FilmCount::*member;
    };
    struct Sum {
        std::string name;
        std::optional<size_t> catcher_layer;
        int component;
    };
    std::vector<Count> counts = {{"samples", &FilmCount::samples},
                                 {"film.transparent", &FilmCount::transparent},
                                 {"film.nonfinite", &FilmCount::nonfinite}};
    std::vector<Sum> sums = {{"film.moment", {}, 3}};

    // A shadow catcher's picture is a ratio, so its film needs more than the picture to be rebuilt.
    explicit FilmChannels(bool has_catcher) {
        if (!has_catcher) return;
        counts.push_back({"film.caught", &FilmCount::caught});
        for (int c = 0; c < 3; ++c) {
            sums.push_back({fmt::format("film.{}", "RGB"[c]), {}, c});
            for (size_t layer = 0; layer < kCatcherLayers; ++layer)
                sums.push_back({fmt::format("catcher{}.{}", layer, "RGB"[c]), layer, c});
        }
    }
};

struct Part {
    fs::path file;
    ExrFile exr;
    PartHeader header;
    RenderSettings settings;

    const std::vector<float>& channel(const std::string& name) const {
        if (!exr.channels.contains(name))
            throw Error({file.string()}, fmt::format("the part lacks its channel '{}'", name));
        return exr.channels.at(name);
    }
};

Part read_part(const fs::path& file) {
    Part part{file, decode_exr_channels(read_bytes(file), {file.string()}), {}, {}};
    const auto note = std::ranges::find(part.exr.notes, kPartNote, &ImageNotes::value_type::first);
    if (note == part.exr.notes.end())
        throw Error({file.string()}, "this is not a part: parts are rendered with --samples A:B");
    try {
        const nlohmann::json json = parse_stored_header(note->second, "exposure");
        if (json.at("version").get<uint32_t>() > kPartVersion)
            throw Error({file.string()}, "the part is from a later blitray: update this one");
        json.at("fingerprint").get_to(part.header.fingerprint);
        json.at("ranges").get_to(part.header.ranges);
        json.at("transparent_backdrop").get_to(part.header.transparent_backdrop);
        part.settings.tonemap = static_cast<ToneMap>(json.at("tonemap").get<int>());
        json.at("exposure").get_to(part.settings.exposure);
        if (json.contains("backdrop")) {
            part.settings.backdrop = Backdrop::exact;
            part.settings.backdrop_color =
                glm::clamp(std::bit_cast<vec3>(json["backdrop"].get<std::array<float, 3>>()), 0.0f, 1.0f);
        }
    } catch (const nlohmann::json::exception&) {
        throw Error({file.string()}, "the part's header is damaged");
    }
    const auto is_range = [](const auto& range) { return range.first <= range.second && range.second <= kMaxSamples; };
    const bool has_tonemap = part.settings.tonemap >= ToneMap::neutral && part.settings.tonemap <= ToneMap::none;
    if (part.header.ranges.empty() || !std::ranges::all_of(part.header.ranges, is_range) || !has_tonemap)
        throw Error({file.string()}, "the part's header is damaged");
    return part;
}

// The film is on the CPU.
void add_to_film(const Part& part, const FilmView& film) {
    FilmChannels channels(!film.catcher.empty());
    for (int c = 0; film.catcher.empty() && c < 3; ++c) channels.sums.push_back({{"RGB"[c]}, {}, c});
    for (const auto& [name, member] : channels.counts) {
        const std::vector<float>& values = part.channel(name);
        for (size_t i = 0; i < values.size(); ++i)
            film.counts[i].*member += static_cast<uint32_t>(clamp(values[i], 0, kMaxSamples));
    }
    const std::vector<float>& samples = part.channel("samples");
    for (const auto& [name, layer, c] : channels.sums) {
        const std::vector<float>& means = part.channel(name);
        for (size_t i = 0; i < means.size(); ++i) {
            double whole = 0;
            const double fraction =
                std::modf(double{clamp(means[i], 0, 0x1p39f)} * clamp(samples[i], 0, kMaxSamples), &whole);
            FilmSum& sum = layer ? film.catcher[kCatcherLayers * i + *layer] : film.sums[i];
            sum.whole[c] += static_cast<FilmWord>(whole);
            sum.fraction[c] += static_cast<FilmWord>(fraction * 0x1p40);
        }
    }
}

ExrLayer film_layer(const Film& film, PixelWindow window) {
    const FilmView view = film.view();
    const FilmChannels channels(!view.catcher.empty());
    const WindowOnDevice<FilmCount> all_counts{&film.memory(), view.counts, view.width, window};
    const WindowOnDevice<FilmSum> all_sums{&film.memory(), view.sums, view.width, window};
    const WindowOnDevice<FilmSum> all_caught{&film.memory(), view.catcher, size_t{kCatcherLayers} * view.width,
                                             window * PixelWindow(kCatcherLayers, 1, kCatcherLayers, 1)};
    ExrLayer layer;
    for (const auto& count : channels.counts) layer.names.push_back(count.name);
    for (const auto& sum : channels.sums) layer.names.push_back(sum.name);
    layer.read = [=](Rows rows) {
        std::vector<float> values;
        values.reserve(size_t{rows.count} * window.z * (channels.counts.size() + channels.sums.size()));
        for (Rows row{rows.first, 1}; row.first < rows.first + rows.count; ++row.first) {
            const std::vector<FilmCount> counts = all_counts(row);
            const std::vector<FilmSum> sums = all_sums(row);
            const std::vector<FilmSum> caught = view.catcher.empty() ? std::vector<FilmSum>() : all_caught(row);
            for (size_t i = 0; i < counts.size(); ++i) {
                for (const auto& count : channels.counts) values.push_back(static_cast<float>(counts[i].*count.member));
                for (const auto& [name, catcher_layer, c] : channels.sums) {
                    const FilmSum& sum = catcher_layer ? caught[kCatcherLayers * i + *catcher_layer] : sums[i];
                    values.push_back(static_cast<float>(sum_value(sum, c) / std::max(counts[i].samples, 1U)));
                }
            }
        }
        return values;
    };
    return layer;
}

// Sorted and joined. Each range has the file that it came from.
std::vector<std::pair<uint32_t, uint32_t>> joined_ranges(
    std::vector<std::tuple<uint32_t, uint32_t, std::string>> ranges, Warnings& warnings) {
    std::ranges::sort(ranges);
    std::vector<std::pair<uint32_t, uint32_t>> joined;
    for (size_t i = 0; i < ranges.size(); ++i) {
        const auto& [first, end, file] = ranges[i];
        const uint32_t reached = joined.empty() ? 0 : joined.back().second;
        if (first < reached) {
            throw Error({file}, fmt::format("its samples {}:{} overlap those of {}, {}:{}", first, end,
                                            std::get<2>(ranges[i - 1]), std::get<0>(ranges[i - 1]), reached));
        }
        if (first > reached) warnings.add({}, fmt::format("no part has the samples {}:{}", reached, first));
        if (first > reached || joined.empty()) joined.emplace_back(first, end);
        joined.back().second = end;
    }
    return joined;
}

// On the CPU. Empty if the part has none.
DeviceArray<SurfacePixel> guides_of(const Part& part, Device& cpu) {
    if (!part.exr.channels.contains(kGuideChannels[0])) return {};
    DeviceArray<SurfacePixel> guides(cpu, part.channel(kGuideChannels[0]).size());
    cpu.zero(guides.span());
    for (size_t c = 0; c < kGuideChannels.size(); ++c) {
        if (c + 1 == kGuideChannels.size() && !part.exr.channels.contains(kGuideChannels[c])) break;
        const std::vector<float>& values = part.channel(kGuideChannels[c]);
        for (size_t i = 0; i < guides.size(); ++i)
            memcpy(reinterpret_cast<char*>(guides.address() + i) + c * sizeof(float), &values[i], sizeof(float));
    }
    return guides;
}

bool is_sorted_channel(const std::string& name) {
    return name.starts_with(kLightGroupPrefix) || std::ranges::any_of(all_passes(), [&](const Pass& pass) {
               return pass.source == PassSource::sorted && std::ranges::count(pass.channels, name) > 0;
           });
}

// What a merged picture reads from.
struct MergedParts {
    Film film;
    std::optional<Part> furthest;  // has the layers, since its guides have the most samples
    DeviceArray<SurfacePixel> guides;
    PartHeader header;
    std::map<std::string, std::vector<float>> sorted;  // means over all parts

    MergedParts(const std::vector<fs::path>& files, Device& cpu, Warnings& warnings) : film(cpu) {
        std::vector<std::tuple<uint32_t, uint32_t, std::string>> ranges;
        for (const fs::path& file : files) {
            Part part = read_part(file);
            furthest ? require_same_render(part) : start_film(part);
            add_to_film(part, film.view());
            add_sorted_channels(part);
            for (const auto& [first, end] : part.header.ranges) ranges.emplace_back(first, end, file.string());
            if (!furthest || part.header.ranges.back() > furthest->header.ranges.back()) furthest = std::move(part);
        }
        header = furthest->header;
        header.ranges = joined_ranges(std::move(ranges), warnings);
        guides = guides_of(*furthest, cpu);
    }

    // After its samples have been counted.
    void add_sorted_channels(const Part& part) {
        const std::vector<float>& samples = part.channel("samples");
        for (auto& [name, means] : sorted) {
            const std::vector<float>& values = part.channel(name);
            for (size_t i = 0; i < means.size(); ++i)
                means[i] +=
                    (values[i] - means[i]) * samples[i] / max(static_cast<float>(film.view().counts[i].samples), 1);
        }
    }

    void start_film(const Part& part) {
        for (const auto& [name, values] : part.exr.channels) {
            if (is_sorted_channel(name)) sorted[name].resize(values.size());
        }
        const bool has_catcher = part.exr.channels.contains("film.caught");
        Budget().spend(Cost::of_bytes(Film::bytes_needed(size_of(part.exr.window), {has_catcher})),
                       {part.file.string()});
        film.reset(size_of(part.exr.window), {has_catcher});
    }

    void require_same_render(const Part& part) const {
        std::string parts = differing_parts(part.header.fingerprint, furthest->header.fingerprint);
        if (parts.empty() && part.exr.window != furthest->exr.window) parts = "picture size or crop";
        if (parts.empty()) return;
        throw Error({part.file.string()},
                    fmt::format("it is of another render than {}, and differs in {}", furthest->file.string(), parts));
    }
};

}  // namespace

void make_part(const PartHeader& header, const Film& film, PixelWindow window, FinishedPicture& finished) {
    nlohmann::json json = {{"version", kPartVersion},
                           {"fingerprint", header.fingerprint},
                           {"ranges", header.ranges},
                           {"transparent_backdrop", header.transparent_backdrop},
                           {"tonemap", static_cast<int>(finished.tonemap)},
                           {"exposure", finished.exposure}};
    if (finished.backdrop) json["backdrop"] = std::bit_cast<std::array<float, 3>>(*finished.backdrop);
    finished.half = false;
    finished.header.notes.emplace_back(kPartNote, json.dump());
    finished.layers.push_back(film_layer(film, window));
}

ExrLayer guide_layer(const RowReader<SurfacePixel>& guides) { return exr_layer(kGuideChannels, guides); }

size_t most_channels_of_part(bool has_catcher) {
    const FilmChannels channels(has_catcher);
    return channels.counts.size() + channels.sums.size() + kGuideChannels.size();
}

FinishedPicture merge_parts(const std::vector<fs::path>& files, const OutputOptions& options, Device& cpu,
                            Warnings& warnings) {
    const auto parts = std::make_shared<MergedParts>(files, cpu, warnings);
    const Part& furthest = *parts->furthest;
    const glm::uvec2 size = size_of(furthest.exr.window);
    cpu.run(DevelopJob{parts->film.view(), parts->header.transparent_backdrop, parts->film.developed()}, size);
    const WindowOnDevice<DevelopedPixel> noisy{&cpu, parts->film.developed(), size.x, {0, 0, size}};
    const WindowOnDevice<SurfacePixel> guides{&cpu, parts->guides.span(), size.x, {0, 0, size}};

    // The picture keeps the parts alive, for its layers too.
    FinishedPicture merged =
        plain_picture({size, [noisy, parts](Rows rows) { return noisy(rows); }}, furthest.settings);
    merged.take_formats(options);
    const ImageNotes own_notes = std::exchange(merged.header, static_cast<const ExrHeader&>(furthest.exr)).notes;
    for (const Pass& pass : all_passes()) {
        if (pass.channels.empty() || pass.source == PassSource::sorted ||
            !furthest.exr.channels.contains(pass.channels[0]))
            continue;
        if (pass.source == PassSource::film) {
            merged.layers.push_back(pass_layer(cpu, pass, words_of(pass, noisy.whole), size.x, noisy.window));
        } else {
            for (const std::string& name : pass.channels)
                merged.layers.push_back({{name}, rows_of(furthest.channel(name), size.x)});
        }
    }
    for (const auto& [name, means] : parts->sorted) merged.layers.push_back({{name}, rows_of(means, size.x)});
    for (const auto& [name, values] : furthest.exr.channels) {
        if (name.starts_with("Crypto")) merged.layers.push_back({{name}, rows_of(values, size.x)});
    }
    std::erase_if(merged.header.notes, [](const auto& note) { return note.first == kPartNote; });
    for (auto& [name, value] : merged.header.notes) {
        if (name != "blitray.seed" && std::ranges::count(own_notes, name, &ImageNotes::value_type::first) > 0)
            value = std::ranges::find(own_notes, name, &ImageNotes::value_type::first)->second;
    }
    if (!options.denoiser) {
        if (!guides.whole.empty()) merged.layers.push_back(guide_layer(guides));
        make_part(parts->header, parts->film, noisy.window, merged);
    } else if (guides.whole.empty()) {
        throw Error({furthest.file.string()}, "the part has no guides for denoising: render the parts with --denoise");
    } else {
        take_denoised(
            cpu, denoise(cpu, noisy, guides, *options.denoiser, merged.picture.summary().has_transparency, warnings),
            merged);
    }
    return merged;
}

}  // namespace blitray
