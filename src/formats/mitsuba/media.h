// Mitsuba's media.
#pragma once

#include "formats/mitsuba/bsdfs.h"

namespace blitray {

class MitsubaMedia {
public:
    MitsubaMedia(const MitsubaDocument& document, MitsubaBsdfs& bsdfs, Assembly& assembly)
        : document_(document), bsdfs_(bsdfs), assembly_(assembly) {}

    const ForeignMedium& medium(const Plugin& plugin);

private:
    ForeignMedium read(const Plugin& medium);
    SceneFog read_coefficients(const Plugin& medium);
    std::optional<SceneTexture> read_grid(const Plugin& medium, std::string_view name);
    float read_anisotropy(const Plugin& medium) const;

    const MitsubaDocument& document_;
    MitsubaBsdfs& bsdfs_;
    Assembly& assembly_;
    std::map<const Plugin*, ForeignMedium> known_;
};

}  // namespace blitray
