#include "apps/common/manual/man_page.h"

#include <fmt/ranges.h>

namespace pxc::app::manual {
namespace {

constexpr const char* kStatuses = R"(.TP
0
Done
.TP
1
Failed
.TP
2
Wrong usage
.TP
3
A wrong or missing key, or data that has been changed or cut off
)";

constexpr const char* kSeeAlso = R"(.SH SEE ALSO
The manual in
.IR share/doc/pixelcrypt/docs ,
under the prefix where this is installed; on Debian, from the package pixelcrypt\-doc.
Read
.I security.md
there for what is protected, and what is not.
)";

// Each line starts with a zero-width character, so that roff never takes it for a request.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\n':
        escaped += "\n\\&";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string usageOf(const Parameter& parameter, std::string_view flags) {
  const std::string value =
      parameter.choices.empty() ? parameter.value : fmt::to_string(fmt::join(parameter.choices, "|"));
  return fmt::format("\\fB{}\\fR{}\\fI{}\\fR{}", roff(flags), flags.empty() || value.empty() ? "" : "\\ ",
                     roff(value), parameter.repeats ? "..." : "");
}

bool isOfEveryProgram(const Parameter& option) {
  const std::string& flag = option.flags.back();
  return flag == "--help" || flag == "--version" || flag == "--generate";
}

std::string synopsisOf(const std::string& name, const Command& command) {
  std::string text = fmt::format(".HP\n\\fB{}\\fR\n", roff(name));
  const auto add = [&](const Parameter& parameter, std::string_view flag) {
    const std::string usage = usageOf(parameter, flag);
    text += parameter.isRequired ? usage + "\n" : "[" + usage + "]\n";
  };
  for (const Parameter& option : command.options) {
    if (!isOfEveryProgram(option)) add(option, option.flags.front());
  }
  if (command.runsAnother) text += "\\fB\\-\\-\\fR\n";
  for (const Parameter& argument : command.arguments) add(argument, "");
  return text;
}

std::string entryOf(const Parameter& parameter) {
  return fmt::format(
      ".TP\n{}\n{}{}\n", usageOf(parameter, fmt::to_string(fmt::join(parameter.flags, ", "))),
      roff(parameter.description),
      parameter.defaultValue.empty() ? "" : roff(" (default: " + parameter.defaultValue + ")"));
}

std::string entriesOf(const Command& command, bool isProgram) {
  std::string text;
  for (const Parameter& argument : command.arguments) text += entryOf(argument);
  for (const Parameter& option : command.options) {
    if (isProgram || !isOfEveryProgram(option)) text += entryOf(option);
  }
  if (command.footer.empty()) return text;
  const bool isLaidOut = command.footer.find("\n ") != std::string::npos;
  return text + fmt::format(".PP\n{}{}\n.fi\n", isLaidOut ? ".nf\n" : "", roff(command.footer));
}

}  // namespace

std::string manPage(const Command& program) {
  std::string page =
      fmt::format(".TH {0} 1 \"\" \"pixelcrypt {1}\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n",
                  program.name, PIXELCRYPT_VERSION, roff(program.description));
  if (program.commands.empty()) page += synopsisOf(program.name, program);
  for (const Command& command : program.commands)
    page += synopsisOf(program.name + " " + command.name, command);
  page += ".SH OPTIONS\n" + entriesOf(program, true);
  if (!program.commands.empty()) page += ".SH COMMANDS\n";
  for (const Command& command : program.commands)
    page += fmt::format(".SS {}\n{}\n{}", command.name, roff(command.description), entriesOf(command, false));
  page += ".SH EXIT STATUS\n";
  if (program.runsAnother) page += "That of the command, unless this refuses it or ends it:\n";
  return page + kStatuses + kSeeAlso;
}

}  // namespace pxc::app::manual
