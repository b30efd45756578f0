#pragma once

#include "tests/support/sandbox.h"

namespace pxc::test {

// Returns true for any warning of pack's, except one about the container of a sound source.
inline bool warnsOfFault(const Outcome& outcome) {
  for (size_t at = 0; (at = outcome.output.find("warning", at)) != std::string::npos; ++at) {
    const std::string_view warning = std::string_view(outcome.output).substr(at);
    if (!warning.starts_with("warning: unpack will not give back") &&
        !warning.starts_with("warning: the sealed file holds footage"))
      return true;
  }
  return false;
}

}  // namespace pxc::test
