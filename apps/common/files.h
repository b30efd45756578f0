#pragma once

#include <string>

namespace pxc::app {

// What the commands that turn one file into another have in common.
struct Files {
  std::string input;
  std::string output;
  std::string key;
  bool force = false;
};

}  // namespace pxc::app
