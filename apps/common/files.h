#pragma once

#include <string>
#include <vector>

namespace pxc::app {

// What the commands that turn one file into another have in common.
struct Files {
  std::string input;
  std::string output;
  std::string key;
  bool force = false;
};

// As Files, for a title that may be in several.
struct TitleFiles {
  std::vector<std::string> inputs;
  std::string output;
  std::string key;
  bool force = false;

  std::vector<std::string> allRead() const {
    std::vector<std::string> all = inputs;
    all.push_back(key);
    return all;
  }
};

}  // namespace pxc::app
