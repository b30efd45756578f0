// What FFmpeg reports of a stream's headers.
#pragma once

#include "tests/oracles/h264_reference.h"

namespace pxc::test {

// Returns all that FFmpeg logs during the action, at any level.
std::string logOf(const std::function<void()>& action);

// The values of each syntax element in one NAL unit, by name.
using Trace = std::map<std::string, std::vector<int64_t>>;

// Returns a trace for each of allNalUnitsOf(clip).
std::vector<Trace> tracesOf(const reference::CodedClip& clip);
// Returns the configuration's parameter sets, and then each sample's NAL units.
std::vector<Bytes> allNalUnitsOf(const reference::CodedClip& clip);
// A field that is absent counts as 0.
void checkFields(Trace& trace, std::initializer_list<std::pair<std::string, int64_t>> fields);

}  // namespace pxc::test
