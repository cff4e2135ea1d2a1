"""The rows of a results folder, as Markdown tables and a chart."""

import json
from statistics import geometric_mean, median

from .errors import gains
from .scenes import EASY, HARD, NAMES, USUAL

BOUNCES = ("bounce1", "bounce2", "bounce3")


def spread(seconds):
    return f"±{50 * (seconds[-1] - seconds[0]) / median(seconds):.1f}%"


def duration(seconds):
    middle = median(seconds)
    return f"{middle:.2f} s {spread(seconds)}" if middle >= 1 else f"{1e3 * middle:.3g} ms {spread(seconds)}"


def speedup(row):
    return median(row["mitsuba"]) / median(row["blitray"])


def together(tracer, sets):
    """Rays, and each run's seconds, over several sets."""
    runs = zip(*(tracer[name]["seconds"] for name in sets), strict=True)
    return sum(tracer[name]["rays"] for name in sets), [sum(run) for run in runs]


def rate(tracer, sets=BOUNCES):
    rays, seconds = together(tracer, sets)
    return rays / median(seconds) / 1e6


def rate_text(tracer, sets):
    value = rate(tracer, sets)
    return f"{value:,.{0 if value > 100 else 2}f} {spread(together(tracer, sets)[1])}"


def markdown(head, rows):
    return "".join("| " + " | ".join(row) + " |\n" for row in (head, ["---"] * len(head), *rows))


def timing_table(rows, extra_head, extra):
    body = [
        [n, duration(r["blitray"]), duration(r["mitsuba"]), f"{speedup(r):.1f}×", *extra(r)] for n, r in rows.items()
    ]
    mean = geometric_mean(speedup(row) for row in rows.values())
    body.append(["Geometric mean", "", "", f"**{mean:.1f}×**", *[""] * len(extra_head)])
    return markdown(["Scene", "blitray", "Mitsuba", "Faster by", *extra_head], body)


def agreement(row):
    return [f"{100 * row['agreement']['mean']:+.1f}%", f"{100 * row['agreement']['blocks']:.1f}%"]


def gain_text(pair, digits=1):
    return f"{pair[0]:.{digits}f}× ({pair[1]:.{digits}f})"


def mean_gain_text(rows, peer, digits=1):
    pairs = [gains(row, peer) for row in rows if peer in row]
    return f"**{gain_text([geometric_mean(each) for each in zip(*pairs, strict=True)], digits)}**" if pairs else ""


def error_cells(row):
    return [f"{row['blitray']['seconds']:.1f} s", "{:.2g} ({:.2g})".format(*row["blitray"]["errors"])]


def render_tables(rows):
    head = ["Size", "Means differ by", "Blocks differ by"]
    yield timing_table(rows, head, lambda r: ["{}×{}".format(*r["size"]), *agreement(r["equal_error"])])
    rows = {name: row["equal_error"] for name, row in rows.items()}
    body = [
        [n, *error_cells(r), gain_text(gains(r, "mitsuba")), r["sampler"], r["light_choice"]] for n, r in rows.items()
    ]
    body.append(["Geometric mean", "", "", mean_gain_text(rows.values(), "mitsuba"), "", ""])
    yield markdown(["Scene", "Time", "blitray's error", "Faster by", "Mitsuba's sampler", "Its choice of lights"], body)


def real_materials_tables(rows):
    body = []
    for group in (USUAL, HARD, EASY):
        own = {name: rows[name] for name in group if name in rows}
        for name, row in own.items():
            cycles = [gain_text(gains(row, "cycles")), f"{row['cycles']['mean']:+.1%}"] if "cycles" in row else ["", ""]
            body.append([name, *error_cells(row), gain_text(gains(row, "baseline"), 2), *cycles])
        means = mean_gain_text(own.values(), "baseline", 2), mean_gain_text(own.values(), "cycles")
        body.append(["Geometric mean", "", "", *means, ""])
    yield markdown(["Scene", "Time", "Error", "Faster than the baseline by", "Than Cycles", "Cycles' mean"], body)


def few_samples_tables(rows):
    body = [
        [
            name,
            *(f"{1e3 * row[key]['seconds']:.0f} ms" for key in ("baseline", "blitray")),
            gain_text(gains(row, "baseline"), 2),
        ]
        for name, row in rows.items()
    ]
    yield markdown(["16 samples", "The baseline", "This program", "Faster by"], body)


def short_renders_tables(rows):
    counts = [key for key in next(iter(rows.values())) if key.isdigit()]
    body = [[name, *(gain_text(gains(row[count], "baseline"), 2) for count in counts)] for name, row in rows.items()]
    yield markdown(["Guided, faster by", *(f"{count} samples" for count in counts)], body)


def caustics_tables(rows):
    body = [
        [n, f"{r['seconds']:.1f} s", f"{median(r['blocks']):.1%}", f"{r['blocks'][-1]:.1%}"] for n, r in rows.items()
    ]
    yield markdown(["Scene", "Time", "Median block", "Worst block"], body)


def cpu_render_tables(rows):
    yield timing_table(rows, ["Mitsuba's variant"], lambda r: [r["variant"]])


def rays_table(rows, peer, peer_name, others):
    body = []
    for scene, row in rows.items():
        for name, sets in (("camera", ["camera"]), ("bounces 1–3", BOUNCES), ("shadow", ["shadow"])):
            own = rate(row["best"], sets)
            body.append([f"{scene}, {name}", rate_text(row["best"], sets), rate_text(row[peer], sets)])
            body[-1] += [f"{own / rate(row[peer], sets):.2f}×", *(f"{rate(row[o], sets) / own:.0%}" for o in others)]
    return markdown(["Million rays a second", "blitray", peer_name, "Ratio", *others.values()], body)


def traversal_tables(rows):
    yield rays_table(rows, "optix", "OptiX", {"library": "Through `blitray_trace`", "quick": "Quick tree"})
    columns = {
        "quick": "Quick tree",
        "quick_with_copies": "With its copies",
        "best": "Best tree",
        "packing_with_quick": "All packing, quick",
        "packing_with_best": "All packing, best",
    }
    body = [
        [f"{n}, {r['triangles']:,} triangles", *(duration(r["trees"][c]) for c in columns)] for n, r in rows.items()
    ]
    yield markdown(["Scene", *columns.values()], body)


def cpu_traversal_tables(rows):
    if all("embree" in row for row in rows.values()):
        yield rays_table(rows, "embree", f"Embree {next(iter(rows.values()))['embree_version']}", {})


def program_tables(rows):
    body = [
        [n, duration(r["start_to_png"]), duration(r["seconds"]), f"{r['rays'] / median(r['seconds']) / 1e6:,.0f}"]
        for n, r in rows.items()
    ]
    yield markdown(["Scene", "Start to PNG, 16 samples", "Rendering 1,024 samples", "Million rays a second"], body)


def finer_tables(rows):
    body = [
        [f"{r['triangles']:,}", *(rate_text(r["best"], s) for s in (["camera"], BOUNCES, ["shadow"]))]
        + [f"{r['best']['bytes'] / r['triangles']:.0f}"]
        for r in (rows["kitchen"]["coarse"], rows["kitchen"]["fine"])
    ]
    yield markdown(["Triangles", "Camera", "Bounces 1–3", "Shadow", "Device bytes a triangle"], body)


def chart(rows):
    """How many times as fast as Mitsuba, with a pair of bars for each scene."""
    series = (
        ("equal samples", "#3b74c4", speedup),
        ("equal error", "#e08a2e", lambda row: gains(row["equal_error"], "mitsuba")[0]),
    )
    unit = 520 / max(pick(row) for row in rows.values() for _, _, pick in series)
    height = 70 + 46 * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" font-family="sans-serif" font-size="13">'
    ]
    parts.append(f'<rect width="700" height="{height}" fill="#fff"/>')
    parts.append('<text x="12" y="22" font-weight="bold">Times as fast as Mitsuba 3</text>')
    for k, (label, color, pick) in enumerate(series):
        parts.append(f'<rect x="{400 + 140 * k}" y="11" width="13" height="13" fill="{color}"/>')
        parts.append(f'<text x="{418 + 140 * k}" y="22">{label}</text>')
        for i, row in enumerate(rows.values()):
            y, value = 42 + 46 * i + 18 * k, pick(row)
            parts.append(f'<rect x="110" y="{y}" width="{unit * value:.1f}" height="16" fill="{color}"/>')
            parts.append(f'<text x="{116 + unit * value:.1f}" y="{y + 13}">{value:.1f}×</text>')
    parts += [f'<text x="100" y="{64 + 46 * i}" text-anchor="end">{name}</text>' for i, name in enumerate(rows)]
    parts.append(f'<path d="M{110 + unit:.1f} 36V{height - 28}" stroke="#222" stroke-dasharray="3 3"/>')
    parts.append(f'<text x="{110 + unit:.1f}" y="{height - 12}" text-anchor="middle">Mitsuba</text>')
    return "\n".join(parts) + "\n</svg>\n"


def publish(folder):
    sections = {
        "render": render_tables,
        "real-materials": real_materials_tables,
        "few-samples": few_samples_tables,
        "short-renders": short_renders_tables,
        "caustics": caustics_tables,
        "traversal": traversal_tables,
        "program": program_tables,
        "finer": finer_tables,
        "cpu-render": cpu_render_tables,
        "cpu-traversal": cpu_traversal_tables,
    }
    text = ""
    for measure, tables in sections.items():
        files = {name: folder / f"{measure}.{name}.json" for name in NAMES}
        rows = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
        if rows:
            devices = sorted({f"{row['device']}; Mitsuba {row['mitsuba_version']}" for row in rows.values()})
            text += f"## {measure} ({' and '.join(devices)})\n\n" + "\n".join(tables(rows)) + "\n"
        if rows and measure == "render":
            (folder / "speed.svg").write_text(chart(rows))
    (folder / "table.md").write_text(text)
    print(text, end="")
