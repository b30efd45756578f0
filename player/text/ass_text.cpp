#include "player/text/ass_text.h"

namespace pxc::player {
namespace {

constexpr int kFieldsBeforeText = 8;
// ASS cannot escape a backslash. An invisible WORD JOINER after one keeps it from starting an escape.
constexpr std::string_view kWordJoiner = "\u2060";

// \p1 and higher start a drawing, and \p0 ends it.
bool isDrawingAfter(std::string_view tags, bool isDrawing) {
  for (size_t at = tags.find("\\p"); at != std::string_view::npos; at = tags.find("\\p", at + 2)) {
    if (at + 2 < tags.size() && tags[at + 2] >= '0' && tags[at + 2] <= '9') isDrawing = tags[at + 2] != '0';
  }
  return isDrawing;
}

// Removes one character or escape from the text, and returns what it stands for.
std::string_view takeCharacter(std::string_view& text) {
  const bool isEscape =
      text.size() > 1 && text[0] == '\\' && std::string_view("Nnh{}").find(text[1]) != std::string_view::npos;
  const std::string_view character = text.substr(isEscape ? 1 : 0, 1);
  text.remove_prefix(isEscape ? 2 : 1);
  if (!isEscape || character == "{" || character == "}") return character;
  return character == "N" ? "\n" : " ";
}

}  // namespace

std::string escapeForAss(std::string_view plain) {
  std::string escaped;
  for (const char character : plain) {
    if (character == '{' || character == '\n') escaped += '\\';
    escaped += character == '\n' ? 'N' : character;
    if (character == '\\') escaped += kWordJoiner;
  }
  return escaped;
}

std::string plainTextOf(std::string_view event) {
  for (int field = 0; field < kFieldsBeforeText; ++field) event.remove_prefix(event.find(',') + 1);
  std::string plain;
  bool isDrawing = false;
  bool hasClosingBrace = true;
  while (!event.empty()) {
    if (event[0] == '{' && hasClosingBrace) {
      const size_t end = event.find('}');
      hasClosingBrace = end != std::string_view::npos;
      if (!hasClosingBrace) continue;
      isDrawing = isDrawingAfter(event.substr(0, end), isDrawing);
      event.remove_prefix(end + 1);
    } else if (const std::string_view character = takeCharacter(event); !isDrawing) {
      plain += character;
    }
  }
  return plain;
}

}  // namespace pxc::player
