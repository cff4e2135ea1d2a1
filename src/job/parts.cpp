#include "job/parts.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/files.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr int kPartVersion = 1;
constexpr const char* kPartNote = "blitray.part";

// In the order of SurfacePixel's floats.
const std::vector<std::string> kGuideChannels = {"guide_albedo.R",   "guide_albedo.G", "guide_albedo.B",
                                                 "guide_distance.Y", "guide_normal.X", "guide_normal.Y",
                                                 "guide_normal.Z"};

// Visits each channel that a film is stored in, with where its numbers are in the film. Sums are stored as means.
// A shadow catcher's picture is a ratio, so its film needs more than the picture to be rebuilt.
template <class VisitCount, class VisitSum>
void for_each_film_channel(bool has_catcher, VisitCount visit_count, VisitSum visit_sum) {
    visit_count("samples", &FilmCount::samples);
    visit_count("film.transparent", &FilmCount::transparent);
    visit_count("film.nonfinite", &FilmCount::nonfinite);
    if (has_catcher) visit_count("film.caught", &FilmCount::caught);
    visit_sum("film.moment", &FilmData::sums, 1, 0, 3);
    for (int c = 0; c < 3; ++c) {
        visit_sum(fmt::format("{}{}", has_catcher ? "film." : "", "RGB"[c]), &FilmData::sums, 1, 0, c);
        for (uint32_t layer = 0; has_catcher && layer < kCatcherLayers; ++layer)
            visit_sum(fmt::format("catcher{}.{}", layer, "RGB"[c]), &FilmData::catcher, kCatcherLayers, layer, c);
    }
}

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
        const nlohmann::json json = nlohmann::json::parse(note->second);
        if (json.at("version") > kPartVersion)
            throw Error({file.string()}, "the part is from a later blitray: update this one");
        json.at("fingerprint").get_to(part.header.fingerprint);
        json.at("ranges").get_to(part.header.ranges);
        json.at("transparent_backdrop").get_to(part.header.transparent_backdrop);
        part.settings.tonemap = static_cast<ToneMap>(json.at("tonemap").get<int>());
        json.at("exposure").get_to(part.settings.exposure);
    } catch (const nlohmann::json::exception&) {
        throw Error({file.string()}, "the part's header is damaged");
    }
    if (part.header.ranges.empty()) throw Error({file.string()}, "the part's header is damaged");
    return part;
}

void add_to_film(const Part& part, FilmData& film) {
    const std::vector<float>& samples = part.channel("samples");
    const auto add_counts = [&](const std::string& name, uint32_t FilmCount::*count) {
        const std::vector<float>& values = part.channel(name);
        for (size_t i = 0; i < values.size(); ++i)
            film.counts[i].*count += static_cast<uint32_t>(clamp(values[i], 0, kMaxSamples));
    };
    const auto add_sums = [&](const std::string& name, std::vector<FilmSum> FilmData::*array, size_t stride,
                              size_t layer, int c) {
        const std::vector<float>& means = part.channel(name);
        for (size_t i = 0; i < means.size(); ++i) {
            double whole = 0;
            const double fraction =
                std::modf(double{clamp(means[i], 0, 0x1p39f)} * clamp(samples[i], 0, kMaxSamples), &whole);
            (film.*array)[stride * i + layer].whole[c] += static_cast<FilmWord>(whole);
            (film.*array)[stride * i + layer].fraction[c] += static_cast<FilmWord>(fraction * 0x1p40);
        }
    };
    for_each_film_channel(!film.catcher.empty(), add_counts, add_sums);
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

std::vector<SurfacePixel> guides_of(const Part& part) {
    if (!part.exr.channels.contains(kGuideChannels[0])) return {};
    std::vector<SurfacePixel> guides(part.channel(kGuideChannels[0]).size());
    for (size_t c = 0; c < kGuideChannels.size(); ++c) {
        const std::vector<float>& values = part.channel(kGuideChannels[c]);
        for (size_t i = 0; i < guides.size(); ++i)
            memcpy(reinterpret_cast<char*>(&guides[i]) + c * sizeof(float), &values[i], sizeof(float));
    }
    return guides;
}

}  // namespace

void make_part(const PartHeader& header, const FilmData& film, const std::vector<SurfacePixel>& guides,
               FinishedPicture& finished) {
    const nlohmann::json json = {{"version", kPartVersion},
                                 {"fingerprint", header.fingerprint},
                                 {"ranges", header.ranges},
                                 {"transparent_backdrop", header.transparent_backdrop},
                                 {"tonemap", static_cast<int>(finished.tonemap)},
                                 {"exposure", finished.exposure}};
    ExrFile& exr = finished.exr;
    exr.notes.emplace_back(kPartNote, json.dump());
    if (!guides.empty()) exr.add(guides, 0, kGuideChannels);
    const auto store_counts = [&](const std::string& name, uint32_t FilmCount::*count) {
        std::vector<float>& values = exr.channels[name];
        for (const FilmCount& pixel : film.counts) values.push_back(static_cast<float>(pixel.*count));
    };
    const auto store_means = [&](const std::string& name, std::vector<FilmSum> FilmData::*array, size_t stride,
                                 size_t layer, int c) {
        std::vector<float>& means = exr.channels[name];
        for (size_t i = 0; i < film.counts.size(); ++i)
            means.push_back(static_cast<float>(sum_value((film.*array)[stride * i + layer], c) /
                                               std::max(film.counts[i].samples, 1U)));
    };
    for_each_film_channel(!film.catcher.empty(), store_counts, store_means);
}

FinishedPicture merge_parts(const std::vector<fs::path>& files, const OutputOptions& options, Warnings& warnings) {
    // The layers come from the part that goes furthest, whose guides have the most samples.
    std::optional<Part> furthest;
    FilmData film;
    std::vector<std::tuple<uint32_t, uint32_t, std::string>> ranges;
    for (const fs::path& file : files) {
        Part part = read_part(file);
        if (furthest) {
            std::string parts = differing_parts(part.header.fingerprint, furthest->header.fingerprint);
            if (parts.empty() && part.exr.window != furthest->exr.window) parts = "picture size or crop";
            if (!parts.empty())
                throw Error({file.string()}, fmt::format("it is of another render than {}, and differs in {}",
                                                         furthest->file.string(), parts));
        } else {
            const size_t count = part.channel("samples").size();
            const size_t layers = part.exr.channels.contains("film.caught") ? kCatcherLayers : CatcherLayer{};
            film = {std::vector<FilmSum>(count), std::vector<FilmCount>(count), std::vector<FilmSum>(layers * count)};
        }
        add_to_film(part, film);
        for (const auto& [first, end] : part.header.ranges) ranges.emplace_back(first, end, file.string());
        if (!furthest || part.header.ranges.back() > furthest->header.ranges.back()) furthest = std::move(part);
    }
    PartHeader header = furthest->header;
    header.ranges = joined_ranges(std::move(ranges), warnings);

    const std::unique_ptr<Device> device = open_cpu_device({});
    const glm::uvec2 size(furthest->exr.window.z, furthest->exr.window.w);
    Film on_device(*device);
    on_device.reset(size, !film.catcher.empty());
    on_device.upload(film);
    device->run(DevelopJob{on_device.view(), header.transparent_backdrop, on_device.developed()}, size);
    const Layers layers{{size.x, size.y, device->read(on_device.developed())}, {}, guides_of(*furthest), {}};

    FinishedPicture merged = plain_picture(layers.picture, furthest->settings);
    merged.sixteen_bits = options.sixteen_bits;
    const ImageNotes own_notes = std::exchange(merged.exr, std::move(furthest->exr)).notes;
    std::erase_if(merged.exr.channels, [](const auto& channel) {
        const std::string& name = channel.first;
        return !name.starts_with("albedo.") && !name.starts_with("normal.") && name != "Z" && name != "id";
    });
    std::erase_if(merged.exr.notes, [](const auto& note) { return note.first == kPartNote; });
    for (auto& [name, value] : merged.exr.notes) {
        if (name != "blitray.seed" && std::ranges::count(own_notes, name, &ImageNotes::value_type::first) > 0)
            value = std::ranges::find(own_notes, name, &ImageNotes::value_type::first)->second;
    }
    if (!options.denoiser) {
        make_part(header, film, layers.guides, merged);
    } else if (layers.guides.empty()) {
        throw Error({furthest->file.string()}, "the part has no guides for denoising: render the parts with --denoise");
    } else {
        take_denoised(denoise(layers, *options.denoiser, *device, warnings), merged);
    }
    return merged;
}

}  // namespace blitray
