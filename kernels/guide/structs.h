// What a render learns of its light, in a hashed grid, and what it learns that from. Brightness is the mean of red,
// green and blue.
#pragma once

#include "kernels/film/film.h"

namespace blitray {

// Cells are `width + spread * distance` wide, to the nearest power of two, at a distance from the eye.
struct CellSize {
    vec3 eye{0};
    float width = 0;
    float spread = 1;
};

using CellKey = uint32_t;  // a hash of its place, size and facing. Zero marks a free slot

// Of the light that arrives at diffuse lobes in one cell, for an albedo of 1. All zero if nothing is known.
struct alignas(16) GuideCell {
    CellKey key;
    BFloat16 mean;     // of what their bounces find
    BFloat16 rms;      // the root of its second moment, when they are guided
    BFloat16 direct;   // the mean of what light samples bring
    BFloat16 visible;  // the share of their light that nothing stops
    uint16_t table;
    uint8_t share;  // of bounces that the table draws, in 255ths
    uint8_t trust;  // in the numbers above, likewise
};

// A distribution over an octahedral map of the sphere.
constexpr uint32_t kTableSide = 32;
constexpr uint32_t kTableBins = kTableSide * kTableSide;
constexpr uint32_t kCdfOne = 1u << 15;

struct alignas(16) CdfPart {
    uint16_t up_to[8];
};

struct ShortCdf {
    CdfPart parts[kTableSide / 8];
};

struct alignas(32) DirectionTable {
    ShortCdf rows;
    ShortCdf columns[kTableSide];  // of each row
};

// What a path of a lesson notes at a diffuse bounce.
struct alignas(32) BounceNote {
    CellKey known_cell;  // in the grid that it read
    CellKey taught_cell;
    uint16_t bin;
    BFloat16 density;   // of its direction without the guide, over that of even bins
    BFloat16 ratio;     // of the direction's density without the guide to that with it
    BFloat16 survival;  // the probability with which it went on; zero if it did not
    float throughput;   // without those two. Zero: there is no note
    float before;       // the path's light before this vertex's light sample,
    float offered;      // what that would bring,
    float after;        // and the path's light after it
};

constexpr uint32_t kNotedBounces = 8;

struct GuideView {
    DeviceSpan<const GuideCell> cells;  // a power of two; empty without a guide
    DeviceSpan<const DirectionTable> tables;
    CellSize size;
    float dark = 0;       // the brightness below which a pixel's error counts as absolute
    float tolerance = 0;  // the root of a sample's relative variance. Zero: paths do not follow the guide

    // Of a lesson.
    DeviceSpan<BounceNote> notes;  // a film's worth for each bounce
    CellSize taught_size;
};

// A lesson's sums are integers, so they do not depend on the order in which paths add to them.
struct alignas(64) CellSums {
    CellKey key;
    uint32_t visits;
    uint32_t table;                   // one more than its index, or zero
    AtomicWord weight, mean, square;  // of bounces that went on
    AtomicWord offered, arrived;      // of light samples
};

// Of positive floats, with a bin for each half of an octave.
struct Histogram {
    static constexpr uint32_t kBins = 512;

    uint32_t counts[kBins];

    BLITRAY_FN static uint32_t bin_of(float value) { return bit_cast<uint32_t>(min(value, 1e30f)) >> 22; }
    BLITRAY_FN static float middle_of(uint32_t bin) { return bit_cast<float>(bin << 22 | 1u << 21); }
};

struct TableSums {
    AtomicWord weight;
    AtomicWord bins[kTableBins];
};

// What the host reads after a stage.
struct LessonTally {
    Histogram histogram;  // of the brightness of runs of paths, or of the relative variance of pairs
    uint32_t tables;      // in use
    uint32_t wanted_tables;
};

constexpr float kFixedPointOne = 0x1p20f;
constexpr uint32_t kPathsPerRun = 64;

// In order, with what each has an item for.
enum class LearningStage {
    meter,          // a run of paths
    claim_slots,    // a path
    add_to_cells,   // a path
    count_wanted,   // a cell
    allot_tables,   // a cell
    add_to_tables,  // a path
    write_rows,     // a row of a table
    write_cells     // a cell
};

struct LearningJob {
    LearningStage stage;
    GuideView guide;
    DeviceSpan<const FilmSum> paths;  // a film with one sample a pixel
    float unit;                       // the brightness that is 1 in the sums
    uint32_t least_visits;            // of a cell that gets a table
    DeviceSpan<LessonTally> tally;    // one
    DeviceSpan<CellSums> sums;
    DeviceSpan<TableSums> table_sums;
    DeviceSpan<float> row_masses;  // of each table
    DeviceSpan<GuideCell> cells;   // those of `guide`
    DeviceSpan<DirectionTable> tables;
};

}  // namespace blitray
