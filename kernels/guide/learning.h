// From the notes of a lesson's paths to the guide.
//
// A bounce is valued by the light that its path gathered up to the next one, and from there on mostly by what that
// one's cell knows already (temporal differences, as in Dahm and Keller 2017). So a lucky path teaches one cell, and
// not every cell on its way. A table follows the root of the second moment (Rath et al. 2020).
#pragma once

#include "kernels/atomics.h"
#include "kernels/guide/cells.h"

namespace blitray {

constexpr float kMostAdded = 0x1p28f;  // at once, so that a sum has room for many

BLITRAY_FN void add_fixed(AtomicWord& sum, float value) {
    if (value > 0) fetch_and_add(sum, static_cast<AtomicWord>(min(value, kMostAdded) * kFixedPointOne));
}

BLITRAY_FN float from_fixed(AtomicWord sum) { return static_cast<float>(sum) * (1 / kFixedPointOne); }

BLITRAY_FN float light_of_path(const LearningJob& job, uint32_t path) { return average(sum_color(job.paths[path])); }

BLITRAY_FN BounceNote& note_of(const LearningJob& job, uint32_t path, uint32_t bounce) {
    return job.guide.notes[bounce * job.paths.size() + path];
}

BLITRAY_FN void count_in_histogram(const LearningJob& job, float value) {
    fetch_and_add(job.tally[0].histogram.counts[Histogram::bin_of(value)], 1u);
}

// What the path's pixel will come to. The path's own light is far too noisy to tell.
BLITRAY_FN float expected_light(const LearningJob& job, uint32_t path) {
    for (uint32_t bounce = 0; bounce < kNotedBounces; ++bounce) {
        const BounceNote& note = note_of(job, path, bounce);
        if (!(note.throughput > 0)) continue;
        const GuideCell cell = known_cell(job.guide, note.known_cell);
        if (cell.trust > 0) return note.before + note.throughput * (cell.mean + cell.direct);
        break;
    }
    return light_of_path(job, path);
}

BLITRAY_FN void meter_run(const LearningJob& job, uint32_t run) {
    float sum = 0;
    for (uint32_t i = 0; i < kPathsPerRun; ++i) sum += expected_light(job, run * kPathsPerRun + i);
    if (sum > 0) count_in_histogram(job, sum / kPathsPerRun);
}

// Neighbours see nearly the same, so their difference is noise.
BLITRAY_FN void add_variance_of_pair(const LearningJob& job, uint32_t first) {
    const float expected = 0.5f * (expected_light(job, first) + expected_light(job, first + 1));
    const float variance = 0.5f * square(light_of_path(job, first) - light_of_path(job, first + 1)) /
                           (square(expected) + square(job.guide.dark));
    if (variance > 0x1p-10f) count_in_histogram(job, variance);
}

// Null if the cell has no slot.
BLITRAY_FN CellSums* sums_of(const LearningJob& job, CellKey key) {
    for (uint32_t attempt = 0; attempt < kSlotsOfCell; ++attempt) {
        CellSums& sums = job.sums[slot_of(key, attempt, job.sums.size())];
        if (sums.key == key) return &sums;
    }
    return nullptr;
}

// Of two new keys, the larger takes a slot and the other moves on. So the outcome does not depend on the order of the
// threads (Shun and Blelloch 2014). Cells of earlier batches stay where they are.
BLITRAY_FN void claim_slot(const LearningJob& job, CellKey key) {
    for (uint32_t attempt = 0; attempt < kSlotsOfCell; ++attempt) {
        const uint32_t slot = slot_of(key, attempt, job.sums.size());
        CellSums& sums = job.sums[slot];
        const CellKey held = sums.visits > 0 ? sums.key : raise_to(sums.key, key);
        if (held == key || held == 0) return;
        if (sums.visits > 0 || held > key) continue;
        key = held;
        attempt = (slot - slot_of(key, 0, job.sums.size())) % kSlotsOfCell;
    }
}

BLITRAY_FN void claim_slots(const LearningJob& job, uint32_t path) {
    for (uint32_t bounce = 0; bounce < kNotedBounces; ++bounce)
        if (const BounceNote& note = note_of(job, path, bounce); note.throughput > 0) claim_slot(job, note.taught_cell);
}

// Of the light along a bounce, as it would be without roulette further on.
struct Moments {
    float mean = 0;
    float square = 0;
};

// What follows a note's light sample, for each unit of its throughput. `found` is what its own ray led to.
BLITRAY_FN Moments value_after(const LearningJob& job, const BounceNote& note, Moments found) {
    const GuideCell cell = known_cell(job.guide, note.known_cell);
    const float weight = note.survival > 0 ? note.ratio / note.survival : 0;
    constexpr float kMostTrust = 0.8f;  // the rest lets a cell learn of what the next one has missed
    const float trust = static_cast<float>(cell.trust) / 255 * kMostTrust;
    return {blend(found.mean * weight, cell.mean / job.unit, trust),
            blend(found.square * weight * note.ratio, square(cell.rms / job.unit), trust)};
}

// Goes through the path backwards. It leaves in each note's `offered` what that adds to its bin.
BLITRAY_FN void add_to_cells(const LearningJob& job, uint32_t path) {
    const float total = light_of_path(job, path);
    float later_light = total;  // the path's, up to and with the light sample of the next note
    float later_throughput = 0;
    Moments later;
    for (uint32_t bounce = kNotedBounces; bounce-- > 0;) {
        const BounceNote note = note_of(job, path, bounce);
        CellSums* const sums = note.throughput > 0 ? sums_of(job, note.taught_cell) : nullptr;
        if (sums == nullptr) continue;
        const float after = note.survival > 0 ? note.after : total;
        const float arrived = (after - note.before) / (note.throughput * job.unit);

        fetch_and_add(sums->visits, 1u);
        add_fixed(sums->offered, note.offered / (note.throughput * job.unit));
        add_fixed(sums->arrived, arrived);
        Moments found;
        if (note.survival > 0) {
            const float scale = note.survival / (note.throughput * note.ratio);
            const float near = max((later_light - after) * scale / job.unit, 0);
            const float carried = later_throughput * scale;
            found = {near + carried * later.mean,
                     square(near) + carried * (2 * near * later.mean + carried * later.square)};
            found = {min(found.mean, sqrtf(kMostAdded)), min(found.square, kMostAdded)};
            add_fixed(sums->weight, note.ratio);
            add_fixed(sums->mean, note.ratio * found.mean);
            add_fixed(sums->square, note.ratio * found.square);
            note_of(job, path, bounce).offered = note.density * note.ratio * found.square;
        }
        later = value_after(job, note, found);
        later_light = after;
        later_throughput = note.throughput;
    }
    if (path % 2 == 0) add_variance_of_pair(job, path);
}

BLITRAY_FN bool wants_table(const LearningJob& job, uint32_t cell) {
    return job.sums[cell].table == 0 && job.sums[cell].visits >= job.least_visits;
}

BLITRAY_FN void add_to_tables(const LearningJob& job, uint32_t path) {
    for (uint32_t bounce = 0; bounce < kNotedBounces; ++bounce) {
        const BounceNote note = note_of(job, path, bounce);
        if (!(note.throughput > 0 && note.survival > 0)) continue;
        const CellSums* const sums = sums_of(job, note.taught_cell);
        if (sums == nullptr || sums->table == 0) continue;
        add_fixed(job.table_sums[sums->table - 1].weight, note.ratio);
        add_fixed(job.table_sums[sums->table - 1].bins[note.bin], note.offered);
    }
}

// Beyond an edge, the map goes on mirrored along that edge.
BLITRAY_FN uint32_t wrapped_bin(int row, int column) {
    constexpr int kLast = kTableSide - 1;
    if (row < 0 || row > kLast) column = kLast - column;
    if (column < 0 || column > kLast) row = kLast - row;
    return glm::clamp(row, 0, kLast) * kTableSide + glm::clamp(column, 0, kLast);
}

// Returns the sum of the masses. If that is zero, all outcomes are as likely.
template <class MassOf>
BLITRAY_FN float write_cdf(ShortCdf& cdf, MassOf mass_of) {
    float up_to[kTableSide];
    float total = 0;
    for (uint32_t i = 0; i < kTableSide; ++i) up_to[i] = total += mass_of(i);
    for (uint32_t i = 0; i < kTableSide; ++i) {
        const float share = total > 0 ? up_to[i] / total : static_cast<float>(i + 1) / kTableSide;
        cdf.parts[i / 8].up_to[i % 8] = static_cast<uint16_t>(rintf(share * kCdfOne));
    }
    return total;
}

// Numbers of bounces.
constexpr float kCellIsKnown = 8;
constexpr float kTableIsKnown = 300;
constexpr float kBinsAreSharp = 1000;

// Rises from 0 towards 1, and is a half at `enough`.
BLITRAY_FN float confidence(float count, float enough) { return count / (count + enough); }

// A bin is blurred with its neighbours, the more the fewer samples it has had.
BLITRAY_FN void write_row(const LearningJob& job, uint32_t item) {
    const uint32_t table = item / kTableSide;
    const auto row = static_cast<int>(item % kTableSide);
    const TableSums& sums = job.table_sums[table];
    const float side = sqrtf(1 - confidence(from_fixed(sums.weight), kBinsAreSharp)) / 3;
    const auto across = [&](int column) {
        const auto at = [&](int r) { return from_fixed(sums.bins[wrapped_bin(r, column)]); };
        return (1 - 2 * side) * at(row) + side * (at(row - 1) + at(row + 1));
    };
    vec3 window(0, across(-1), across(0));
    job.row_masses[item] = write_cdf(job.tables[table].columns[row], [&](uint32_t column) {
        window = {window.y, window.z, across(static_cast<int>(column) + 1)};
        return sqrtf((1 - 2 * side) * window.y + side * (window.x + window.z));
    });
}

BLITRAY_FN void write_cell(const LearningJob& job, uint32_t index) {
    constexpr float kMostShare = 0.9f;
    const CellSums sums = job.sums[index];
    const float weight = from_fixed(sums.weight);
    const auto visits = static_cast<float>(sums.visits);
    if (weight < kCellIsKnown) {
        job.cells[index] = {};
        job.cells[index].key = sums.key;
        return;
    }
    const float plain = from_fixed(sums.square) / weight;
    float guided = plain;
    float share = 0;
    if (const float taught = sums.table == 0 ? 0 : from_fixed(job.table_sums[sums.table - 1].weight); taught > 0) {
        const uint32_t table = sums.table - 1;
        const float mass =
            write_cdf(job.tables[table].rows, [&](uint32_t row) { return job.row_masses[table * kTableSide + row]; });
        const float best = square(mass) / (taught * kTableBins);
        // Where the light is even, a table would cost time and stratification for nothing.
        if (best > 0 && best < 0.95f * plain) {
            share = kMostShare * confidence(taught, kTableIsKnown);
            guided = 1 / blend(1 / plain, 1 / best, 0.8f * share);  // since `best` flatters a noisy table
        }
    }
    const float visible = sums.offered > 0 ? min(from_fixed(sums.arrived) / from_fixed(sums.offered), 1) : 1;
    job.cells[index] = {sums.key,
                        from_fixed(sums.mean) / weight * job.unit,
                        sqrtf(guided) * job.unit,
                        from_fixed(sums.arrived) / visits * job.unit,
                        blend(1.0f, visible, confidence(visits, 4)),
                        static_cast<uint16_t>(sums.table - 1),
                        static_cast<uint8_t>(255 * share),
                        static_cast<uint8_t>(255 * confidence(weight, kCellIsKnown))};
}

BLITRAY_FN void run_pixel(const LearningJob& job, uint32_t item) {
    switch (job.stage) {
        case LearningStage::meter: return meter_run(job, item);
        case LearningStage::claim_slots: return claim_slots(job, item);
        case LearningStage::add_to_cells: return add_to_cells(job, item);
        case LearningStage::count_wanted:
            if (wants_table(job, item)) fetch_and_add(job.tally[0].wanted_tables, 1u);
            return;
        case LearningStage::allot_tables:
            // Which table a cell gets depends on the threads, and changes nothing.
            if (wants_table(job, item)) job.sums[item].table = fetch_and_add(job.tally[0].tables, 1u) + 1;
            return;
        case LearningStage::add_to_tables: return add_to_tables(job, item);
        case LearningStage::write_rows: return write_row(job, item);
        case LearningStage::write_cells: return write_cell(job, item);
    }
}

}  // namespace blitray
