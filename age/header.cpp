#include "age/header.h"

#include <algorithm>

#include "age/base64.h"
#include "base/error.h"

namespace pxc::age {
namespace {

constexpr std::string_view kVersionLine = "age-encryption.org/v1";
constexpr std::string_view kStanzaStart = "-> ";
constexpr std::string_view kMacStart = "--- ";

bool isVisible(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; });
}

class HeaderParser {
 public:
  explicit HeaderParser(BufferedSource& source) : source_(source) {}

  Header parse() {
    checkVersion(nextLine());
    Header header;
    std::string_view line = nextLine();
    for (; line.starts_with(kStanzaStart); line = nextLine()) {
      checkStanzaCount(header.stanzas.size() + 1);
      Stanza& stanza = header.stanzas.emplace_back();
      stanza.arguments = argumentsIn(line.substr(kStanzaStart.size()));
      stanza.body = nextBody();
    }
    if (!line.starts_with(kMacStart)) refuse("starts neither a stanza nor the MAC");
    const std::optional<Bytes> mac = fromBase64(line.substr(kMacStart.size()));
    if (!mac || mac->size() != header.mac.size()) refuse("is not a MAC in canonical base64");
    if (header.stanzas.empty()) failDamagedHeader("it has no recipient");
    std::ranges::copy(*mac, header.mac.begin());
    return header;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    failDamagedHeader(fmt::format("line {} {}", lineNumber_, cause));
  }

  std::string_view nextLine() {
    const std::string_view line = source_.line();
    ++lineNumber_;
    if (source_.position() > kMaxHeaderSize)
      fail(PXC_ERROR_LIMIT, "the header is past the limit of {} MiB", kMaxHeaderSize / kMiB);
    if (line.ends_with('\n')) return line.substr(0, line.size() - 1);
    if (line.size() == BufferedSource::kMaxLineSize) refuse("is too long");
    failCutOffHeader();
  }

  void checkVersion(std::string_view line) const {
    if (line == kVersionLine) return;
    if (line.ends_with('\r')) refuse("ends in CRLF, so the file was copied as text; copy it as binary");
    if (!line.starts_with(kMagic) || !isVisible(line.substr(kMagic.size()))) refuse("is not a version line");
    fail(PXC_ERROR_VERSION, "the header is of age version {:.20}, and only v1 is supported",
         line.substr(kMagic.size()));
  }

  std::vector<std::string> argumentsIn(std::string_view text) const {
    std::vector<std::string> arguments;
    for (size_t start = 0; start <= text.size(); start += arguments.back().size() + 1) {
      arguments.emplace_back(text.substr(start, text.find(' ', start) - start));
      if (!isVisible(arguments.back())) refuse("has an argument that is empty or not ASCII");
    }
    return arguments;
  }

  Bytes nextBody() {
    Bytes body;
    for (bool isFull = true; isFull;) {
      const std::optional<Bytes> bytes = fromBase64(nextLine());
      if (!bytes || bytes->size() > kBytesPerLine) refuse("is not a stanza's body in canonical base64");
      append(body, *bytes);
      isFull = bytes->size() == kBytesPerLine;
    }
    return body;
  }

  BufferedSource& source_;
  size_t lineNumber_ = 0;
};

}  // namespace

void checkStanzaCount(size_t count) {
  if (count > kMaxStanzas)
    fail(PXC_ERROR_LIMIT, "the header is past the limit of {} recipients", kMaxStanzas);
}

Header readHeader(BufferedSource& source) { return HeaderParser(source).parse(); }

std::string authenticatedText(const std::vector<Stanza>& stanzas) {
  std::string text = fmt::format("{}\n", kVersionLine);
  for (const Stanza& stanza : stanzas) {
    text += "->";
    for (const std::string& argument : stanza.arguments) text.append(" ").append(argument);
    text += '\n';
    // The last line is short, even if that makes it empty.
    const std::string body = toBase64(stanza.body);
    for (size_t at = 0; at <= body.size(); at += kColumns) text.append(body, at, kColumns).append("\n");
  }
  return text + "---";
}

std::string textOf(const Header& header) {
  return fmt::format("{} {}\n", authenticatedText(header.stanzas), toBase64(header.mac));
}

void failDamagedHeader(std::string_view cause) {
  fail(PXC_ERROR_AUTHENTICATION, "the header is damaged: {}", cause);
}

void failWrongMac() { fail(PXC_ERROR_AUTHENTICATION, "the file has been changed: its MAC is wrong"); }

void failLowOrderShare() { failDamagedHeader("an X25519 stanza's share has a low order"); }

void failCutOffHeader() { fail(PXC_ERROR_TRUNCATED, "the file is cut off in its header"); }

}  // namespace pxc::age
