#pragma once

#include <nlohmann/json.hpp>

namespace pxc::app {

using Json = nlohmann::ordered_json;

// Formats the JSON as ASCII with invalid UTF-8 replaced, so that any name stays printable. It ends with a
// newline.
inline std::string textOf(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace pxc::app
