// Converts between plain text and the Text field of an ASS event.
#pragma once

#include <string>

namespace pxc::player {

// Every character of the result is drawn as itself.
std::string escapeForAss(std::string_view plain);
// Takes an event as Matroska stores it, and drops its other fields, its override tags and its drawings.
std::string plainTextOf(std::string_view event);

}  // namespace pxc::player
