#include "apps/common/manual/completions.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace pxc::app::manual {
namespace {

// Puts a backslash before each character that is in `special`.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

// Quotes the text as one word, for any of the three shells.
std::string shellWord(std::string_view text) { return fmt::format("\"{}\"", escaped(text, "\\\"$")); }

bool takesPaths(const Command& command) {
  return std::ranges::any_of(command.arguments, &Parameter::takesPath);
}

std::vector<std::string> argumentChoices(const Command& command) {
  std::vector<std::string> words;
  for (const Parameter& argument : command.arguments)
    words.insert(words.end(), argument.choices.begin(), argument.choices.end());
  return words;
}

// Returns the arms of a `case` on "COMMAND PREVIOUS-WORD". If no word is offered, bash completes file names.
std::string bashCases(const std::string& pattern, const Command& command) {
  std::string cases;
  std::vector<std::string> words = argumentChoices(command);
  std::vector<std::string> flags;
  for (const Command& inner : command.commands) words.push_back(inner.name);
  for (const Parameter& option : command.options) {
    for (const std::string& flag : option.flags) {
      flags.push_back(flag);
      if (!option.value.empty())
        cases += fmt::format("    {}\\ {}) words='{}' ;;\n", pattern, flag, fmt::join(option.choices, " "));
    }
  }
  return cases + fmt::format("    {}\\ *) words='{}' flags='{}' ;;\n", pattern, fmt::join(words, " "),
                             fmt::join(flags, " "));
}

std::string zshValue(const Parameter& parameter) {
  std::string action = parameter.takesPath() ? "_files" : "_guard '^-*' value";
  if (!parameter.choices.empty()) action = fmt::format("({})", fmt::join(parameter.choices, " "));
  return fmt::format(":{}:{}", escaped(parameter.value, ":"), action);
}

std::string zshArguments(const Command& command) {
  std::string text = "_arguments -S";
  for (const Parameter& option : command.options) {
    for (const std::string& flag : option.flags) {
      text += " \\\n  " + shellWord(fmt::format("{}[{}]{}", flag, escaped(option.description, "[]:"),
                                                option.value.empty() ? "" : zshValue(option)));
    }
  }
  for (const Parameter& argument : command.arguments)
    text += " \\\n  " + shellWord(fmt::format("{}{}", argument.repeats ? "*" : "", zshValue(argument)));
  return text;
}

// Each line begins with `start`.
std::string fishLines(const std::string& start, const Command& command) {
  std::string text = fmt::format("{} {} -a '{}'\n", start, takesPaths(command) ? "-F" : "-f",
                                 fmt::join(argumentChoices(command), " "));
  for (const Command& inner : command.commands)
    text += fmt::format("{} -a {} -d {}\n", start, inner.name, shellWord(inner.description));
  for (const Parameter& option : command.options) {
    text += start;
    for (const std::string& flag : option.flags)
      text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    if (!option.value.empty())
      text += option.takesPath() ? " -r -F" : fmt::format(" -x -a '{}'", fmt::join(option.choices, " "));
    text += fmt::format(" -d {}\n", shellWord(option.description));
  }
  return text;
}

}  // namespace

std::string bashCompletion(const Command& program) {
  std::string cases;
  for (const Command& command : program.commands) cases += bashCases(command.name, command);
  return fmt::format(R"(_{0}() {{
  local words='' flags=''
  case "${{COMP_WORDS[COMP_CWORD > 1]}} $3" in
{1}  esac
  [[ $2 != -* ]] || words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _{0} {0}
)",
                     program.name, cases + bashCases("*", program));
}

std::string zshCompletion(const Command& program) {
  const std::string start = fmt::format("#compdef {}\n", program.name);
  if (program.commands.empty()) return start + zshArguments(program) + "\n";
  std::string names;
  std::string cases;
  for (const Command& command : program.commands) {
    names += fmt::format("  {}\n", shellWord(command.name + ":" + command.description));
    cases += fmt::format("{}) {} ;;\n", command.name, zshArguments(command));
  }
  return start + fmt::format(R"(local context state state_descr line
local -A opt_args
local -a names=(
{})
{} '1: :{{_describe command names}}' '*:: :->rest' && return
[[ $state == rest ]] && case $words[1] in
{}esac
)",
                             names, zshArguments(program), cases);
}

std::string fishCompletion(const Command& program) {
  const std::string start = "complete -c " + program.name;
  std::string text =
      fishLines(program.commands.empty() ? start : start + " -n __fish_use_subcommand", program);
  for (const Command& command : program.commands)
    text += fishLines(fmt::format("{} -n '__fish_seen_subcommand_from {}'", start, command.name), command);
  return text;
}

}  // namespace pxc::app::manual
