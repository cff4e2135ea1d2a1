#include "scene/grid.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "kernels/geometry/placement.h"
#include "kernels/shading/grid.h"
#include "scene/bricks.h"
#include "scene/parallel.h"
#include "scene/text.h"

namespace blitray {
namespace {

using glm::ivec3;

constexpr size_t kBricksInBlock = size_t{kBrickSide} * kBrickSide * kBrickSide;
constexpr size_t kStoredVoxels = size_t{kVoxelsAcrossBrick} * kVoxelsAcrossBrick * kVoxelsAcrossBrick;

size_t index_in(ivec3 at, ivec3 size) { return (static_cast<size_t>(at.z) * size.y + at.y) * size.x + at.x; }
ivec3 place_in(size_t index, ivec3 size) { return {index % size.x, index / size.x % size.y, index / size.x / size.y}; }
ivec3 corner_of_cube(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

template <class T>
T read_at(std::span<const uint8_t> bytes, size_t offset) {
    T value;
    memcpy(static_cast<void*>(&value), &bytes[offset], sizeof value);
    return value;
}

template <class T>
void append_bytes(Bytes& bytes, const T& value) {
    const auto* first = reinterpret_cast<const uint8_t*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof value);
}

void set_matrix(BricksHeader& header, const glm::dmat4& to_space) {
    for (int i = 0; i < 12; ++i) header.to_space[i] = to_space[i % 4][i / 4];
}

void check_sides(ivec3 least, ivec3 most, const Location& source) {
    const glm::i64vec3 sides = glm::i64vec3(most) - glm::i64vec3(least);
    if (std::min({sides.x, sides.y, sides.z}) < 1 || std::max({sides.x, sides.y, sides.z}) > kMaxGridSide) {
        throw Error(source, fmt::format("a grid of {} x {} x {} voxels is past the limit of 1 to {} a side", sides.x,
                                        sides.y, sides.z, with_commas(kMaxGridSide)));
    }
}

class GridBuilder {
public:
    GridBuilder(std::span<const uint8_t> bytes, const Location& source, Budget& budget)
        : bytes_(bytes), source_(source), budget_(budget) {
        read_header();
        find_bounds();
        link_bricks();
    }

    Grid build() {
        const size_t voxels = kStoredVoxels * header_.channels;
        std::vector<GridCell> cells(sources_.size());
        for_range(cells.size(), [&](size_t i) { cells[i] = classify(i); });

        size_t words = 2 * (tables_.size() + cells.size());
        for (GridCell& cell : cells) cell.start = cell.start == 0 ? 0 : std::exchange(words, words + voxels);
        if (words > UINT32_MAX) throw Error(source_, "the grid is past the limit of 16 GB");
        budget_.spend(Cost::of_bytes(sizeof(float) * words), source_);
        const auto stored = std::make_shared<Bytes>(sizeof(float) * words);

        auto* blocks = reinterpret_cast<GridCell*>(stored->data());
        std::ranges::copy(cells, blocks + tables_.size());
        for (size_t table = 0; table < table_blocks_.size(); ++table) {
            const auto own = std::span(cells).subspan(table * kBricksInBlock, kBricksInBlock);
            const float most = std::ranges::max(own, {}, &GridCell::most).most;
            blocks[table_blocks_[table]] = {static_cast<uint32_t>(2 * (tables_.size() + table * kBricksInBlock)), most};
            grid_.most = max(grid_.most, most);
        }
        for_range(cells.size(), [&](size_t i) {
            if (cells[i].start != 0) gather(i, reinterpret_cast<float*>(stored->data()) + cells[i].start);
        });
        grid_.bytes = stored;
        return grid_;
    }

private:
    // In place of the number of a given brick.
    static constexpr int32_t kEmpty = -1;
    static constexpr int32_t kBesideOne = -2;

    void read_header() {
        if (bytes_.size() < sizeof header_ || read_at<BricksHeader>(bytes_, 0).magic != header_.magic)
            throw Error(source_, "this is no .bricks file, or it is cut short");
        header_ = read_at<BricksHeader>(bytes_, 0);
        if (header_.version != 1)
            throw Error(source_,
                        fmt::format("the file has version {}, and this blitray reads up to 1", header_.version));
        if (header_.channels != 1 && header_.channels != 3)
            throw Error(source_, fmt::format("a grid has 1 or 3 channels, not {}", header_.channels));
        if (bytes_.size() != offset_of(header_.brick_count))
            throw Error(source_,
                        fmt::format("the file is not as long as its {}", counted(header_.brick_count, "brick")));
        grid_.to_space = glm::dmat4(1);
        for (int i = 0; i < 12; ++i) grid_.to_space[i % 4][i / 4] = header_.to_space[i];
        if (!is_usable(grid_.to_space) || !is_usable(inverse(grid_.to_space)))
            throw Error(source_, "the grid's transform is flat, too large or not finite");
        grid_.channels = header_.channels;
        grid_.dense_size = std::bit_cast<ivec3>(header_.dense_size);
    }

    size_t offset_of(size_t brick) const { return sizeof header_ + brick * brick_bytes(header_.channels); }
    ivec3 place_of(size_t brick) const { return read_at<ivec3>(bytes_, offset_of(brick)); }

    // One brick is left free below, since a voxel reaches into the cell before it.
    void find_bounds() {
        constexpr int kFarthest = 1 << 27;
        const bool is_dense = grid_.dense_size != ivec3(0);
        if (is_dense) check_sides(ivec3(0), grid_.dense_size, source_);
        ivec3 least = is_dense || header_.brick_count == 0 ? ivec3(0) : place_of(0);
        ivec3 most = is_dense ? (grid_.dense_size - 1) / kBrickSide : least;
        for (size_t i = 0; i < header_.brick_count; ++i) {
            least = glm::min(least, place_of(i));
            most = glm::max(most, place_of(i));
        }
        if (any(lessThan(least, ivec3(-kFarthest))) || any(greaterThan(most, ivec3(kFarthest))) ||
            (is_dense && least != ivec3(0)))
            throw Error(source_, "a brick lies outside the grid");
        check_sides(least * kBrickSide, (most + 1) * kBrickSide, source_);
        first_ = least - 1;
        grid_.blocks = (most - first_) / kBrickSide + 1;
        grid_.to_space = glm::translate(grid_.to_space, glm::dvec3(first_ * kBrickSide));
        grid_.low = vec3(kBrickSide - (is_dense ? 0.5f : 1));
        grid_.high = is_dense ? grid_.low + vec3(grid_.dense_size) : vec3((most + 1 - first_) * kBrickSide);
    }

    void link_bricks() {
        const size_t blocks = size_t{grid_.blocks.x} * grid_.blocks.y * grid_.blocks.z;
        budget_.spend(Cost::of_bytes(sizeof(int32_t) * blocks), source_);
        tables_.assign(blocks, kNone);
        for (uint32_t i = 0; i < header_.brick_count; ++i) {
            for (int corner = 0; corner < 8; ++corner) {
                const ivec3 place = place_of(i) - first_ - corner_of_cube(corner);
                const size_t block = index_in(place / kBrickSide, grid_.blocks);
                if (tables_[block] == kNone) {
                    budget_.spend(Cost::of_bytes(kBricksInBlock * (sizeof(int32_t) + sizeof(GridCell))), source_);
                    tables_[block] = static_cast<int32_t>(table_blocks_.size());
                    table_blocks_.push_back(block);
                    sources_.resize(sources_.size() + kBricksInBlock, kEmpty);
                }
                int32_t& source = sources_[*slot_of(place)];
                source = corner == 0 ? static_cast<int32_t>(i) : (source == kEmpty ? kBesideOne : source);
            }
        }
    }

    std::optional<size_t> slot_of(ivec3 brick) const {
        if (any(greaterThanEqual(brick / kBrickSide, ivec3(grid_.blocks)))) return std::nullopt;
        const int32_t table = tables_[index_in(brick / kBrickSide, grid_.blocks)];
        if (table == kNone) return std::nullopt;
        return table * kBricksInBlock + index_in(brick % kBrickSide, ivec3(kBrickSide));
    }

    // The voxels of a brick, with the first of its neighbours'.
    void gather(size_t slot, float* voxels) const {
        const ivec3 brick = place_in(table_blocks_[slot / kBricksInBlock], grid_.blocks) * kBrickSide +
                            place_in(slot % kBricksInBlock, ivec3(kBrickSide));
        std::array<int32_t, 8> sources{};
        for (int corner = 0; corner < 8; ++corner) {
            const std::optional<size_t> other = slot_of(brick + corner_of_cube(corner));
            sources[corner] = other ? sources_[*other] : kEmpty;
        }
        for (size_t i = 0; i < kStoredVoxels * header_.channels; ++i) {
            const ivec3 at = place_in(i % kStoredVoxels, ivec3(kVoxelsAcrossBrick));
            const int32_t source = sources[index_in(at / kBrickSide, ivec3(2))];
            const size_t within = i / kStoredVoxels * kBricksInBlock + index_in(at % kBrickSide, ivec3(kBrickSide));
            const float value =
                source < 0 ? 0
                           : read_at<float>(bytes_, offset_of(source) + sizeof(BrickPlace) + sizeof(float) * within);
            voxels[i] = is_finite(value) ? clamp(value, -kLargestCoordinate, kLargestCoordinate) : 0;
        }
    }

    // Its start is 1 if it has to be stored.
    GridCell classify(size_t slot) const {
        if (sources_[slot] == kEmpty) return {0, 0};
        std::array<float, 3 * kStoredVoxels> voxels;
        gather(slot, voxels.data());
        const auto [least, most] = std::ranges::minmax(std::span(voxels).first(kStoredVoxels * header_.channels));
        return {least == most ? 0U : 1U, most};
    }

    std::span<const uint8_t> bytes_;
    const Location& source_;
    Budget& budget_;
    BricksHeader header_;
    Grid grid_{};
    ivec3 first_{0};                    // the given place of the first brick that is stored
    std::vector<int32_t> tables_;       // of each block
    std::vector<size_t> table_blocks_;  // of each table
    std::vector<int32_t> sources_;      // of each brick of those
};

}  // namespace

GridRef Grid::reference(uint32_t buffer, const glm::dmat4& matrix, bool fades) const {
    GridRef ref{
        {}, {}, buffer, {}, channels, {blocks.x, blocks.y, blocks.z}, dense_size != ivec3(0) && !fades ? 0.5f : 0};
    store_rows(ref.to_voxels, inverse(matrix * to_space));
    store(ref.low, low);
    store(ref.high, high);
    return ref;
}

Grid make_grid(std::span<const uint8_t> bricks, const Location& source, Budget& budget) {
    return GridBuilder(bricks, source, budget).build();
}

Grid make_dense_grid(ivec3 size, uint32_t channels, vec3 low, vec3 high,
                     const std::function<float(size_t, uint32_t)>& value_of, const Location& source, Budget& budget) {
    check_sides(ivec3(0), size, source);
    const ivec3 bricks = (size - 1) / kBrickSide + 1;
    const size_t count = index_in(bricks - 1, bricks) + 1;
    budget.spend(Cost::of_bytes(brick_bytes(channels)) * count, source);
    BricksHeader header{
        .channels = channels, .dense_size = {size.x, size.y, size.z}, .brick_count = static_cast<uint32_t>(count)};
    const glm::dvec3 cell = (glm::dvec3(high) - glm::dvec3(low)) / glm::dvec3(size);
    set_matrix(header, glm::scale(glm::translate(glm::dmat4(1), glm::dvec3(low) + 0.5 * cell), cell));

    Bytes bytes(sizeof header + count * brick_bytes(channels));
    memcpy(bytes.data(), &header, sizeof header);
    for_range(count, [&](size_t i) {
        uint8_t* brick = &bytes[sizeof header + i * brick_bytes(channels)];
        const ivec3 place = place_in(i, bricks);
        memcpy(brick, &place, sizeof place);
        for (size_t k = 0; k < channels * kBricksInBlock; ++k) {
            const ivec3 at = place * kBrickSide + place_in(k % kBricksInBlock, ivec3(kBrickSide));
            const float value = all(lessThan(at, size)) ? value_of(index_in(at, size), k / kBricksInBlock) : 0;
            memcpy(brick + sizeof place + k * sizeof value, &value, sizeof value);
        }
    });
    return make_grid(bytes, source, budget);
}

Bytes bricks_of(const Grid& grid) {
    BricksHeader header{.channels = grid.channels, .dense_size = bit_cast<BrickPlace>(grid.dense_size)};
    set_matrix(header, glm::translate(grid.to_space, glm::dvec3(kBrickSide)));
    Bytes bytes(sizeof header);
    const auto* cells = reinterpret_cast<const GridCell*>(grid.bytes->data());
    const auto* words = reinterpret_cast<const float*>(grid.bytes->data());
    for (size_t block = 0; block < size_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z; ++block) {
        for (size_t i = 0; cells[block].start != 0 && i < kBricksInBlock; ++i) {
            const GridCell cell = cells[cells[block].start / 2 + i];
            std::array<BrickChannel, 3> channels{};
            for (size_t k = 0; k < grid.channels * kBricksInBlock; ++k) {
                const size_t stored =
                    k / kBricksInBlock * kStoredVoxels +
                    index_in(place_in(k % kBricksInBlock, ivec3(kBrickSide)), ivec3(kVoxelsAcrossBrick));
                channels[k / kBricksInBlock][k % kBricksInBlock] =
                    cell.start == 0 ? cell.most : words[cell.start + stored];
            }
            if (channels == decltype(channels){}) continue;
            append_bytes(bytes, place_in(block, grid.blocks) * kBrickSide + place_in(i, ivec3(kBrickSide)) - 1);
            for (uint32_t c = 0; c < grid.channels; ++c) append_bytes(bytes, channels[c]);
            ++header.brick_count;
        }
    }
    memcpy(bytes.data(), &header, sizeof header);
    return bytes;
}

}  // namespace blitray
