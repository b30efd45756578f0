// The process state that the library records when it is loaded.
#pragma once

#include "shield/common/settings.h"

namespace pxc::shield {

struct Process {
  Settings settings;
  std::array<char, 4096> library;  // the library's own path
  long id;                         // set again in a forked child
};

inline Process& process() {
  static Process state;
  return state;
}

}  // namespace pxc::shield
