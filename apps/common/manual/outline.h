// A program's commands and options, as its --help describes them, in plain data.
#pragma once

#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace pxc::app::manual {

// An option, or a positional argument, which has no flags.
struct Parameter {
  std::vector<std::string> flags;
  std::string value;  // the value's name in capitals; empty if it takes none
  std::vector<std::string> choices;
  std::string description;
  std::string defaultValue;
  bool isRequired;
  bool repeats;

  bool takesPath() const;
};

struct Command {
  std::string name;
  std::string description;
  std::string footer;
  bool runsAnother;  // its arguments are a command line
  std::vector<Parameter> options;
  std::vector<Parameter> arguments;
  std::vector<Command> commands;
};

Command outlineOf(const CLI::App& program);

}  // namespace pxc::app::manual
