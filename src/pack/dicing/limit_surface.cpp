#include "pack/dicing/limit_surface.h"

#include <algorithm>
#include <mutex>
#include <shared_mutex>

#include <fmt/format.h>
#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/far/topologyDescriptor.h>
#include <tbb/parallel_for.h>

namespace blitray {
namespace {

namespace Bfr = OpenSubdiv::Bfr;
namespace Far = OpenSubdiv::Far;
namespace Sdc = OpenSubdiv::Sdc;

// The time to fit a patch grows faster than the square of either.
constexpr int kMostValence = 256;

using SharedCache = Bfr::SurfaceFactoryCacheThreaded<std::shared_mutex, std::shared_lock<std::shared_mutex>,
                                                     std::unique_lock<std::shared_mutex>>;

std::unique_ptr<Far::TopologyRefiner> topology_of(const Cage& cage) {
    std::vector<int> sizes;
    std::vector<int> corners;
    std::vector<int> valences(cage.vertices.point_count);
    for (uint32_t face = 0; face < cage.face_count(); ++face) {
        sizes.push_back(static_cast<int>(cage.face(face).size()));
        for (const uint32_t vertex : cage.face(face)) ++valences[corners.emplace_back(cage.vertices.points[vertex])];
    }
    if (std::max(std::ranges::max(sizes), std::ranges::max(valences)) > kMostValence)
        throw Error(fmt::format("a face has more corners, or a vertex more faces, than the limit of {}", kMostValence));
    std::vector<int> crease_ends;
    std::vector<float> sharpnesses;
    for (const auto& [ends, sharpness] : cage.creases) {
        crease_ends.insert(crease_ends.end(), {static_cast<int>(ends.first), static_cast<int>(ends.second)});
        sharpnesses.push_back(sharpness);
    }
    Far::TopologyDescriptor topology;
    topology.numVertices = static_cast<int>(cage.vertices.point_count);
    topology.numFaces = static_cast<int>(sizes.size());
    topology.numVertsPerFace = sizes.data();
    topology.vertIndicesPerFace = corners.data();
    topology.numCreases = static_cast<int>(sharpnesses.size());
    topology.creaseVertexIndexPairs = crease_ends.data();
    topology.creaseWeights = sharpnesses.data();

    const bool is_loop = cage.scheme == Subdivision::loop;
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(is_loop ? Sdc::Options::VTX_BOUNDARY_EDGE_ONLY
                                              : Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    std::unique_ptr<Far::TopologyRefiner> refiner(
        Factory::Create(topology, {is_loop ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK, rules}));
    if (refiner == nullptr) throw Error("OpenSubdiv refuses its faces");
    return refiner;
}

// A face that is no quad has a square of coordinates for each corner, which holds half of two sectors.
vec2 coordinates_of(const Bfr::Parameterization& face, const FacePlace& place) {
    if (face.GetType() == Bfr::Parameterization::TRI) return place.weights;
    const auto own = static_cast<int>(place.sector);
    const int next = (own + 1) % face.GetFaceSize();
    const float ahead = place.weights.x;
    const float inwards = place.weights.y;
    const float behind = 1 - ahead - inwards;
    vec2 result;
    if (face.HasSubFaces()) {
        const vec2 in_square =
            behind >= ahead ? vec2(2 * ahead + inwards, inwards) : vec2(inwards, 2 * behind + inwards);
        face.ConvertNormalizedSubFaceToCoord(behind >= ahead ? own : next, &in_square.x, &result.x);
        return result;
    }
    vec2 second;
    face.GetVertexCoord(own, &result.x);
    face.GetVertexCoord(next, &second.x);
    return result * behind + second * ahead + 0.5f * inwards;
}

}  // namespace

struct LimitSurface::Patches {
    std::unique_ptr<Far::TopologyRefiner> topology;
    Bfr::RefinerSurfaceFactory<SharedCache> factory;
    std::vector<glm::dvec3> points;  // in doubles, or a small face far out would get noisy normals

    explicit Patches(const Cage& cage)
        : topology(topology_of(cage)),
          factory(*topology, Bfr::SurfaceFactory::Options().SetApproxLevelSmooth(3)),
          points(cage.vertices.point_count) {
        for (size_t i = 0; i < cage.vertices.points.size(); ++i)
            points[cage.vertices.points[i]] = cage.vertices.attributes.positions[i];
    }
};

LimitSurface::LimitSurface(const Cage& cage) : patches_(std::make_unique<Patches>(cage)) {}
LimitSurface::~LimitSurface() = default;

std::vector<LimitPoint> LimitSurface::at(std::span<const FacePlace> places) const {
    std::vector<LimitPoint> found(places.size());
    tbb::parallel_for(tbb::blocked_range<size_t>(0, places.size(), 1024), [&](const tbb::blocked_range<size_t>& range) {
        Bfr::Surface<double> surface;
        std::vector<double> patch;
        for (size_t i = range.begin(); i < range.end(); ++i) {
            if (i == range.begin() || places[i].face != places[i - 1].face) {
                if (!patches_->factory.InitVertexSurface(static_cast<int>(places[i].face), &surface))
                    throw Error("OpenSubdiv finds no surface for one of its faces");
                patch.resize(size_t{3} * surface.GetNumPatchPoints());
                surface.PreparePatchPoints(&patches_->points[0].x, 3, patch.data(), 3);
            }
            const glm::dvec2 coordinates = coordinates_of(surface.GetParameterization(), places[i]);
            glm::dvec3 position, along_u, along_v;
            surface.Evaluate(&coordinates.x, patch.data(), 3, &position.x, &along_u.x, &along_v.x);
            const vec3 normal = normalize(cross(along_u, along_v));
            found[i] = {position, is_finite(normal) ? normal : vec3(0)};
        }
    });
    return found;
}

}  // namespace blitray
