#include "formats/pbrt/version3.h"

namespace blitray {

bool upgrade_material(std::string& type, Parameters& parameters) {
    static const std::map<std::string, std::string> types = {
        {"matte", "diffuse"},           {"plastic", "coateddiffuse"}, {"substrate", "coateddiffuse"},
        {"uber", "coateddiffuse"},      {"disney", "coateddiffuse"},  {"glass", "dielectric"},
        {"metal", "conductor"},         {"mirror", "conductor"},      {"translucent", "diffusetransmission"},
        {"kdsubsurface", "subsurface"}, {"fourier", "diffuse"}};
    if (!types.contains(type)) return false;
    const std::map<std::string, std::string> names = {
        {type == "mirror" ? "Kr" : (type == "disney" ? "color" : "Kd"), "reflectance"},
        {"index", "eta"},
        {"bumpmap", "displacement"}};
    for (Parameter& parameter : parameters.all) {
        if (names.contains(parameter.name)) parameter.name = names.at(parameter.name);
    }
    if (type == "mirror" && !parameters.has("reflectance"))
        parameters.all.push_back({"reflectance", "float", {}, {0.9}, {}});
    type = types.at(type);
    return true;
}

}  // namespace blitray
