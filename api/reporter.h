// Where an object's messages to the user go.
#pragma once

#include <functional>
#include <string_view>

namespace pxc::api {

// A risk is a warning of what PXC_ALLOW_UNPROTECTED has let through.
enum class Report { Notice, Warning, Risk };

using Reporter = std::function<void(Report, std::string_view message)>;

}  // namespace pxc::api
