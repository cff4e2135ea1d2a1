// blitray-vdb MOST_BYTES FILE [GRID]: writes a grid of an OpenVDB or NanoVDB file to standard output as a .bricks file.
// Without a name it lists those that it can write, each ending in a zero byte.
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>

#define NANOVDB_USE_BLOSC
#define NANOVDB_USE_ZIP
#include <nanovdb/util/IO.h>
#include <openvdb/io/File.h>
#include <openvdb/openvdb.h>

#include "scene/bricks.h"

namespace blitray {
namespace {

using Voxel = std::array<int32_t, 3>;

constexpr int kSide = 8;

// A leaf or a tile of a tree.
struct Cube {
    Voxel corner;
    uint32_t side;
};

// What both libraries' grids come down to.
struct Source {
    BricksHeader header{};
    std::vector<Cube> cubes{};
    float half_width = 0;  // of a level set, which is filled inside
};

template <class Value>
std::array<float, 3> numbers_of(const Value& value, float half_width) {
    if constexpr (std::is_arithmetic_v<Value>) {
        const auto number = static_cast<float>(value);
        return {half_width > 0 ? std::clamp(-number / half_width, 0.0f, 1.0f) : number};
    } else {
        return {static_cast<float>(value[0]), static_cast<float>(value[1]), static_cast<float>(value[2])};
    }
}

// `map` takes voxels to space.
template <class Value, class Map>
Source start_source(Value background, bool is_level_set, Map map) {
    Source source;
    source.header.channels = std::is_arithmetic_v<Value> ? 1 : 3;
    if (is_level_set) source.half_width = numbers_of(background, 0)[0];
    for (int i = 0; i < 12; ++i) {
        const int column = i % 4;
        source.header.to_space[i] =
            map(column == 0, column == 1, column == 2)[i / 4] - (column < 3 ? map(0, 0, 0)[i / 4] : 0);
    }
    return source;
}

template <class Value>
void add_tile(Source& source, const Cube& tile, const Value& value, bool is_active) {
    if ((is_active || source.half_width > 0) && numbers_of(value, source.half_width) != std::array<float, 3>{})
        source.cubes.push_back(tile);
}

// `read` gives a voxel's value, and whether it is active.
template <class Read>
void write_bricks(Source source, size_t most_bytes, FILE* out, const Read& read) {
    double count = 0;
    for (const Cube& cube : source.cubes) count += std::pow(cube.side / kSide, 3);
    if (count * static_cast<double>(brick_bytes(source.header.channels)) > static_cast<double>(most_bytes))
        throw std::bad_alloc();
    source.header.brick_count = static_cast<uint32_t>(count);
    fwrite(&source.header, sizeof source.header, 1, out);
    for (const auto& [corner, side] : source.cubes) {
        const int across = static_cast<int>(side) / kSide;
        for (int i = 0; i < across * across * across; ++i) {
            const BrickPlace place = {(corner[0] >> 3) + i % across, (corner[1] >> 3) + i / across % across,
                                      (corner[2] >> 3) + i / across / across};
            std::array<BrickChannel, 3> channels{};
            for (int k = 0; k < kSide * kSide * kSide; ++k) {
                const auto [value, is_active] =
                    read(Voxel{kSide * place[0] + k % kSide, kSide * place[1] + k / kSide % kSide,
                               kSide * place[2] + k / kSide / kSide});
                const std::array<float, 3> numbers = numbers_of(value, source.half_width);
                for (size_t c = 0; c < 3 && (is_active || source.half_width > 0); ++c) channels[c][k] = numbers[c];
            }
            fwrite(&place, sizeof place, 1, out);
            fwrite(channels.data(), sizeof channels[0], source.header.channels, out);
        }
    }
}

template <class Grid>
void write_open_grid(const Grid& grid, size_t most_bytes, FILE* out) {
    if (!grid.transform().isLinear()) throw std::runtime_error("its transform is a frustum, which is not supported");
    Source source =
        start_source(grid.background(), grid.getGridClass() == openvdb::GRID_LEVEL_SET,
                     [&](double x, double y, double z) { return grid.indexToWorld(openvdb::Vec3d(x, y, z)); });
    const auto voxel = [](openvdb::Coord at) { return Voxel{at.x(), at.y(), at.z()}; };
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) source.cubes.push_back({voxel(leaf->origin()), kSide});
    auto tile = grid.cbeginValueAll();
    for (tile.setMaxDepth(decltype(tile)::LEAF_DEPTH - 1); tile; ++tile)
        add_tile(source, {voxel(tile.getCoord()), static_cast<uint32_t>(tile.getBoundingBox().dim().x())}, *tile,
                 tile.isValueOn());
    write_bricks(std::move(source), most_bytes, out, [accessor = grid.getConstAccessor()](Voxel at) {
        typename Grid::ValueType value;
        const bool is_active = accessor.probeValue({at[0], at[1], at[2]}, value);
        return std::pair(value, is_active);
    });
}

template <class Node>
void add_nano_nodes(const Node& node, Source& source) {
    const auto voxel = [](nanovdb::Coord at) { return Voxel{at[0], at[1], at[2]}; };
    if constexpr (Node::LEVEL == 0) {
        source.cubes.push_back({voxel(node.origin()), kSide});
    } else {
        const auto& data = *node.data();
        for (uint32_t i = 0; i < Node::SIZE; ++i) {
            if (data.mChildMask.isOn(i)) {
                add_nano_nodes(*data.getChild(i), source);
            } else {
                add_tile(source, {voxel(node.offsetToGlobalCoord(i)), Node::ChildNodeType::DIM}, data.mTable[i].value,
                         data.mValueMask.isOn(i));
            }
        }
    }
}

// Returns whether the grid is of this type.
template <class Build>
bool write_nano_grid(const nanovdb::GridHandle<>& handle, size_t most_bytes, FILE* out) {
    const auto* grid = handle.grid<Build>();
    if (grid == nullptr) return false;
    Source source = start_source(grid->tree().background(), grid->isLevelSet(), [&](double x, double y, double z) {
        return grid->indexToWorld(nanovdb::Vec3d(x, y, z));
    });
    const auto& root = *grid->tree().root().data();
    for (uint32_t i = 0; i < root.mTableSize; ++i) {
        const auto* tile = root.tile(i);
        if (tile->isChild()) add_nano_nodes(*root.getChild(tile), source);
        const nanovdb::Coord at = tile->origin();
        if (!tile->isChild())
            add_tile(source, {{at[0], at[1], at[2]}, nanovdb::NanoUpper<Build>::DIM}, tile->value, tile->state != 0);
    }
    write_bricks(std::move(source), most_bytes, out, [accessor = grid->getAccessor()](Voxel at) {
        const nanovdb::Coord place(at[0], at[1], at[2]);
        return std::pair(accessor.getValue(place), accessor.isActive(place));
    });
    return true;
}

// Each of these lists the grids if there is no name.
void read_nanovdb(const std::string& file, const char* name, size_t most_bytes, FILE* out) {
    using Type = nanovdb::GridType;
    const std::vector<nanovdb::io::GridMetaData> grids = nanovdb::io::readGridMetaData(file);
    for (size_t i = 0; i < grids.size(); ++i) {
        const std::array known = {Type::Float, Type::Double, Type::Vec3f, Type::Fp4, Type::Fp8, Type::Fp16, Type::FpN};
        if (std::ranges::count(known, grids[i].gridType) == 0) continue;
        if (name == nullptr) fwrite(grids[i].gridName.c_str(), strlen(grids[i].gridName.c_str()) + 1, 1, out);
        if (name == nullptr || grids[i].gridName != name) continue;
        const auto write_any = [&]<class... Build>(const nanovdb::GridHandle<>& handle) {
            if (!(write_nano_grid<Build>(handle, most_bytes, out) || ...))
                throw std::runtime_error("the file is damaged");
        };
        return write_any.operator()<float, double, nanovdb::Vec3f, nanovdb::Fp4, nanovdb::Fp8, nanovdb::Fp16,
                                    nanovdb::FpN>(nanovdb::io::readGrid(file, i));
    }
}

void read_openvdb(const std::string& path, const char* name, size_t most_bytes, FILE* out) {
    using Known = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Vec3SGrid>;
    openvdb::initialize();
    openvdb::io::File file(path);
    file.open(false);
    if (name != nullptr) {
        file.readGrid(name)->apply<Known>([&](const auto& grid) { write_open_grid(grid, most_bytes, out); });
        return;
    }
    for (auto each = file.beginName(); each != file.endName(); ++each) {
        const std::string own = each.gridName();
        file.readGridMetadata(own)->apply<Known>(
            [&](const auto& /*grid*/) { fwrite(own.c_str(), own.size() + 1, 1, out); });
    }
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    if (argc != 3 && argc != 4) {
        fputs("usage: blitray-vdb MOST_BYTES FILE [GRID]\n", stderr);
        return 2;
    }
    // What the libraries print must not get among the bricks.
    FILE* out = fdopen(dup(STDOUT_FILENO), "w");
    if (out == nullptr || freopen("/dev/null", "w", stdout) == nullptr || freopen("/dev/null", "w", stderr) == nullptr)
        return 2;

    const size_t most_bytes = strtoull(argv[1], nullptr, 10);
#ifndef BLITRAY_SANITIZE
    constexpr size_t kOwnNeeds = size_t{1} << 30;
    const rlimit memory{2 * most_bytes + kOwnNeeds, 2 * most_bytes + kOwnNeeds};
    setrlimit(RLIMIT_DATA, &memory);
#endif
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    try {
        std::string magic(7, 0);
        std::ifstream(argv[2]).read(magic.data(), std::ssize(magic));
        (magic == "NanoVDB" ? blitray::read_nanovdb : blitray::read_openvdb)(argv[2], argv[3], most_bytes, out);
        return fclose(out) == 0 ? 0 : 1;
    } catch (const std::bad_alloc&) {
        fputs("the grid is past the limit of the memory that is free for it, or the file is damaged", out);
    } catch (const std::exception& error) {
        fprintf(out, "it cannot be read: %s", error.what());
    }
    fclose(out);
    return 1;
}
