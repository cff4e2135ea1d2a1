// The line of JSON in a checkpoint or a part.
#pragma once

#include <cmath>

#include <nlohmann/json.hpp>

namespace blitray {

// Its numbers are whole and fit 32 bits, except the one under `real_key`. Any other becomes null, so that reading it
// throws as other damage does, where the library would convert it unchecked.
inline nlohmann::json parse_stored_header(std::string_view text, const std::string& real_key) {
    using Json = nlohmann::json;
    std::string key;
    return Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
        if (event == Json::parse_event_t::key && depth == 1) parsed.get_to(key);
        if (event != Json::parse_event_t::value || !parsed.is_number()) return true;
        const bool fits = key == real_key ? std::abs(parsed.get<double>()) < 1e38
                                          : parsed.is_number_unsigned() && parsed.get<uint64_t>() <= UINT32_MAX;
        if (!fits) parsed = nullptr;
        return true;
    });
}

}  // namespace blitray
