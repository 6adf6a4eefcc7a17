#pragma once

#include <string_view>

namespace sonde::prometheus {

/// Whether an expression only picks stored series, as `up` and `up{job="a"}` do.
bool is_plain_selector(std::string_view expression);

}  // namespace sonde::prometheus
