#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>

namespace blitray {

DracoPrimitive decode_draco(GltfDocument& document, const Json& primitive, const Json& extension) {
    const std::span<const uint8_t> bytes = document.view_bytes(extension.required("bufferView"));
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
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
        elements.values.resize(mesh->num_points() * elements.width);
        for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
            attribute->ConvertValue(attribute->mapped_index(point), &elements.values[point.value() * elements.width]);
        }
        for (float& value : elements.values) value *= scale;
    }
    return result;
}

}  // namespace blitray
