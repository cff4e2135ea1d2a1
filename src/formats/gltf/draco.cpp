#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace blitray {
namespace {

// The library takes its memory as the header says, so that is read first. Zero if it cannot be.
size_t claimed_triangles(draco::DecoderBuffer buffer) {
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return 0;
    draco::GeometryMetadata metadata;
    if ((header.flags & METADATA_FLAG_MASK) != 0 &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return 0;
    uint32_t count = 0;
    if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING) {
        // The kind of traversal and the number of vertices come first.
        uint8_t traversal = 0;
        if (!buffer.Decode(&traversal) || !draco::DecodeVarint(&count, &buffer)) return 0;
    }
    const bool is_of_gltf = header.version_major == 2 && header.version_minor == 2;
    return is_of_gltf && draco::DecodeVarint(&count, &buffer) ? count : 0;
}

}  // namespace

DracoPrimitive decode_draco(GltfDocument& document, const Json& primitive, const Json& extension) {
    const std::span<const uint8_t> bytes = document.view_bytes(extension.required("bufferView"));
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    constexpr size_t kWorkingBytesPerTriangle = 64;
    document.budget().foresee(
        (Cost::of_triangles(1) + Cost::of_bytes(kWorkingBytesPerTriangle)) * claimed_triangles(buffer),
        extension.location());
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) extension.refuse("the Draco data is damaged: " + decoded.status().error_msg_string());
    const std::unique_ptr<draco::Mesh> mesh = std::move(decoded).value();

    DracoPrimitive result;
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh->face(face)) result.indices.push_back(corner.value());
    }
    for (const Json& id : extension.required("attributes").items()) {
        const draco::PointAttribute* attribute = mesh->GetAttributeByUniqueId(id.count());
        if (attribute == nullptr || attribute->num_components() == 0) id.refuse("the Draco data has no such attribute");
        // Some encoders mark integers as normalised in the accessor alone.
        const Json& accessor =
            primitive["attributes"].required(id.key()).element_of(document.root()["accessors"], "accessor");
        const bool to_normalise =
            accessor["normalized"].flag(false) && !attribute->normalized() && attribute->data_type() < draco::DT_INT32;
        const float largest[] = {1, 127, 255, 32767, 65535};
        const float scale = to_normalise ? 1 / largest[attribute->data_type()] : 1;

        Elements<float>& elements = result.attributes[id.key()];
        elements.width = attribute->num_components();
        document.budget().spend(Cost::of_bytes(sizeof(float) * elements.width) * mesh->num_points(), id.location());
        elements.values.resize(mesh->num_points() * elements.width);
        for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
            attribute->ConvertValue(attribute->mapped_index(point), &elements.values[point.value() * elements.width]);
        }
        for (float& value : elements.values) value *= scale;
    }
    return result;
}

}  // namespace blitray
