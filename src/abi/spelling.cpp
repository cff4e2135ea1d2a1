#include "abi/spelling.h"

#include <algorithm>

namespace blitray {

std::string pascal_case(std::string_view name) {
    std::string result;
    for (size_t i = 0; i < name.size(); ++i) {
        const bool is_raised = (i == 0 || name[i - 1] == '_') && name[i] >= 'a' && name[i] <= 'z';
        if (name[i] != '_') result += is_raised ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
    }
    return result;
}

std::string class_name(std::string_view type) { return pascal_case(type.substr(std::string_view("blitray").size())); }

std::string member_name(const Constant& constant, const ConstantGroup& group) {
    size_t shared = constant.name.size();
    for (const Constant& other : group.constants)
        shared = std::min<size_t>(shared, std::ranges::mismatch(constant.name, other.name).in1 - constant.name.begin());
    return constant.name.substr(constant.name.rfind('_', shared - 1) + 1);
}

}  // namespace blitray
