// The lines of identity files and recipients files. They may hold secrets, so they are read a byte at a time,
// and no error repeats one.
#pragma once

#include <functional>

#include "base/bytes.h"

namespace pxc::age {

// Visits each line that has more than blanks and a # comment, without those. The text has one byte for each
// character, as narrowText writes it. An error from the visitor gets the line's number.
void forEachKeyLine(ByteView text, const std::function<void(ByteView)>& visit);

// Whether a file, in UTF-8 or UTF-16, has a line that starts as age's keys do.
bool hasAgeKey(ByteView contents);

enum class KeyRole { Public, Private };

// Throws PXC_ERROR_WRONG_KEY for a line that did not decode, and says what the line is instead.
[[noreturn]] void refuseKeyLine(ByteView line, KeyRole wanted);

}  // namespace pxc::age
