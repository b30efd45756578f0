// Text is examined a character at a time throughout, because the C library's searches leave whole runs of
// it in vector registers.
#include "core/key_file.h"

#include <fcntl.h>

#include <algorithm>
#include <optional>

#include "core/file.h"
#include "core/host_crypto.h"

namespace pxc {
namespace {

constexpr size_t kKeyIdSize = 16;
constexpr size_t kMaxKeyIdSize = 255;
constexpr uint8_t kNotAscii = 0x80;

// Gives one byte for each character of UTF-8 or UTF-16. Only ASCII matters, outside comments.
ByteView narrow(ByteView contents, MutableBytes to) {
  const auto startsWith = [&](std::initializer_list<uint8_t> mark) {
    return contents.size() >= mark.size() && std::equal(mark.begin(), mark.end(), contents.begin());
  };
  const bool littleEndian =
      startsWith({0xff, 0xfe}) || (contents.size() >= 2 && contents[0] != 0 && contents[1] == 0);
  const bool bigEndian = startsWith({0xfe, 0xff}) || startsWith({0});
  size_t size = 0;
  for (size_t at = 0; at < contents.size();) {
    uint32_t character = contents[at++];
    if (littleEndian || bigEndian) {
      const uint32_t second = at < contents.size() ? contents[at++] : 0;
      character = littleEndian ? second << 8 | character : character << 8 | second;
    } else if (character >= 0xc0) {
      character &= character < 0xe0 ? 0x1f : 0x0f;
      while (at < contents.size() && (contents[at] & 0xc0) == 0x80)
        character = character << 6 | (contents[at++] & 0x3f);
      character = std::max<uint32_t>(character, kNotAscii);
    }
    // Byte-order marks, and the invisible spaces that pasting brings along.
    const bool blank = character == 0xfeff || character == 0xa0 || character == 0x200b;
    to[size++] = blank ? ' ' : static_cast<uint8_t>(std::min<uint32_t>(character, kNotAscii));
  }
  return to.first(size);
}

bool isLineEnd(uint8_t character) { return character == '\n' || character == '\r'; }
bool isBlank(uint8_t character) { return character == ' ' || character == '\t' || isLineEnd(character); }

ByteView trimmed(ByteView text) {
  while (!text.empty() && isBlank(text.front())) text = text.subspan(1);
  while (!text.empty() && isBlank(text.back())) text = text.first(text.size() - 1);
  return text;
}

template <typename Test>
size_t lengthBefore(ByteView text, Test test) {
  size_t length = 0;
  while (length < text.size() && !test(text[length])) ++length;
  return length;
}

ByteView withoutComment(ByteView line) {
  for (size_t at = 0; at < line.size(); ++at) {
    const bool slashes = line[at] == '/' && at + 1 < line.size() && line[at + 1] == '/';
    // After an id, a semicolon may be meant as the separator, and the id must not be taken for the key.
    const bool semicolon = line[at] == ';' && trimmed(line.first(at)).empty();
    if (line[at] == '#' || semicolon || slashes) return line.first(at);
  }
  return line;
}

using Decoded = std::optional<ByteView>;

Decoded decodeHex(ByteView text, MutableBytes to, bool allowDashes) {
  text = trimmed(text);
  if (text.size() > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) text = text.subspan(2);
  size_t digits = 0;
  for (const uint8_t character : text) {
    if (isBlank(character) || (allowDashes && character == '-')) continue;
    const int value = hexValue(static_cast<char>(character));
    if (value < 0) return std::nullopt;
    to[digits / 2] = static_cast<uint8_t>(to[digits / 2] << 4 | value);
    ++digits;
  }
  return digits % 2 == 0 ? Decoded(to.first(digits / 2)) : std::nullopt;
}

// Either alphabet, with or without padding. JSON may escape a slash.
Decoded decodeBase64(ByteView text, MutableBytes to) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  size_t size = 0;
  uint32_t bits = 0;
  uint32_t count = 0;
  for (const uint8_t character : text) {
    if (character == '=' || character == '\\') continue;
    const size_t value = character == '+'   ? 62
                         : character == '/' ? 63
                                            : kDigits.find(static_cast<char>(character));
    if (value == std::string_view::npos) return std::nullopt;
    bits = (bits << 6 | static_cast<uint32_t>(value)) & 0x3fff;
    count += 6;
    if (count >= 8) to[size++] = static_cast<uint8_t>(bits >> (count -= 8));
  }
  return to.first(size);
}

class Parser {
 public:
  Parser(ByteView text, MutableBytes secrets) : text_(text), free_(secrets) {}

  std::vector<NamedKey> parse() {
    parseLines();
    if (keys_.empty()) fail(PXC_ERROR_WRONG_KEY, "it holds no key");
    return std::move(keys_);
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail(PXC_ERROR_WRONG_KEY, "line {}: {}", line_, reason);
  }

  // Decodes into the next free part of the locked memory.
  ByteView keep(Decoded decoded, std::string_view complaint) {
    if (!decoded) refuse(complaint);
    free_ = free_.subspan(decoded->size());
    return *decoded;
  }

  void add(ByteView id, ByteView secret) {
    const size_t bits = 8 * secret.size();
    if (bits != 128 && bits != 192 && bits != 256 && bits != 512)
      refuse(fmt::format("the key has {} bits, not 128, 192, 256 or 512", bits));
    if (id.size() > kMaxKeyIdSize) refuse("the key id is too long");
    for (const NamedKey& known : keys_) {
      if (id.empty() || !std::equal(id.begin(), id.end(), known.id.begin(), known.id.end())) continue;
      const auto sameByte = [](uint8_t a, uint8_t b) { return a == b; };
      if (std::equal(secret.begin(), secret.end(), known.secret.begin(), known.secret.end(), sameByte))
        return;
      refuse("this key id stands earlier with another key");
    }
    keys_.push_back({{id.begin(), id.end()}, secret});
  }

  uint8_t next() {
    const uint8_t character = text_[0];
    text_ = text_.subspan(1);
    if (character == '\n' || (character == '\r' && (text_.empty() || text_[0] != '\n'))) ++line_;
    return character;
  }

  void parseLines() {
    while (!text_.empty()) {
      const ByteView line = text_.first(lengthBefore(text_, isLineEnd));
      const ByteView entry = trimmed(withoutComment(line));
      if (!entry.empty() && (entry[0] == '{' || entry[0] == '[')) return parseJson();
      parseEntry(entry);
      text_ = text_.subspan(line.size());
      if (!text_.empty()) next();
    }
  }

  void parseEntry(ByteView entry) {
    if (entry.empty()) return;
    const size_t colon = lengthBefore(entry, [](uint8_t c) { return c == ':'; });
    const bool named = colon < entry.size();
    const size_t firstWord = lengthBefore(entry, isBlank);
    const size_t idLength = 2 * kKeyIdSize + (entry.size() > 1 && (entry[1] | 0x20) == 'x' ? 2 : 0);
    if (!named && firstWord == idLength && firstWord < entry.size()) {
      refuse("put a colon between a key id and its key, or no space in a lone key");
    }
    const ByteView id =
        named ? keep(decodeHex(entry.first(colon), free_, true), "the key id is not whole bytes in hex")
              : ByteView();
    add(id, keep(decodeHex(named ? entry.subspan(colon + 1) : entry, free_, false),
                 "the key is not whole bytes in hex"));
  }

  ByteView jsonString() {
    size_t length = 0;
    while (length < text_.size() && text_[length] != '"') length += text_[length] == '\\' ? 2 : 1;
    if (length >= text_.size()) refuse("a string has no end");
    const ByteView string = text_.first(length);
    text_ = text_.subspan(length + 1);
    return string;
  }

  // A JSON library would leave copies of the keys on the heap. This takes each object that has a "k".
  void parseJson() {
    struct Object {
      std::string_view member;
      ByteView id;
      std::optional<ByteView> secret;
    };
    std::vector<Object> open;
    uint8_t before = 0;
    while (!text_.empty()) {
      const uint8_t character = next();
      if (character == '{') open.emplace_back();
      if ((character == '}' || character == '"') && open.empty()) refuse("this is not a ClearKey key set");
      if (character == '}') {
        if (open.back().secret) add(open.back().id, *open.back().secret);
        open.pop_back();
      } else if (character == '"') {
        const ByteView string = jsonString();
        Object& object = open.back();
        if (before != ':') {
          object.member = {reinterpret_cast<const char*>(string.data()), string.size()};
        } else if (object.member == "kid") {
          object.id = keep(decodeBase64(string, free_), "the key id is not base64url");
        } else if (object.member == "k") {
          object.secret = keep(decodeBase64(string, free_), "the key is not base64url");
        }
      }
      if (!isBlank(character)) before = character;
    }
    if (!open.empty()) refuse("the JSON is cut off");
  }

  ByteView text_;
  MutableBytes free_;
  size_t line_ = 1;
  std::vector<NamedKey> keys_;
};

}  // namespace

KeyFile KeyFile::parse(ByteView contents) {
  Secret text(contents.size());
  Secret secrets(contents.size());
  std::vector<NamedKey> keys = Parser(narrow(contents, text.bytes()), secrets.bytes()).parse();
  return {std::move(secrets), std::move(keys)};
}

KeyFile KeyFile::read(const std::string& path) {
  Secret contents(kMaxKeyFileSize + 1);
  size_t size = 0;
  try {
    // The path is never shown, in case a key was typed in its place.
    size = File::open(path, O_RDONLY, "the key file").read(contents.bytes());
  } catch (const Error& error) {
    fail(PXC_ERROR_WRONG_KEY, "{}; --key takes a file, which 'pixelcrypt keygen' makes", error.what());
  }
  if (size > kMaxKeyFileSize)
    fail(PXC_ERROR_WRONG_KEY, "the key file is past the limit of {} KiB; is it the right file?",
         kMaxKeyFileSize / kKiB);
  try {
    return parse(contents.view().first(size));
  } catch (const Error& error) {
    fail(error.status(), "cannot use the key file: {}", error.what());
  }
}

Secret generateKeyFile(size_t keySize) {
  Secret random(kKeyIdSize + keySize);
  fillRandom(random.bytes());
  Secret text(2 * random.view().size() + 2);
  uint8_t* next = text.bytes().data();
  for (size_t i = 0; i < random.view().size(); ++i) {
    if (i == kKeyIdSize) *next++ = ':';
    *next++ = static_cast<uint8_t>("0123456789abcdef"[random.view()[i] >> 4]);
    *next++ = static_cast<uint8_t>("0123456789abcdef"[random.view()[i] & 15]);
  }
  *next = '\n';
  return text;
}

}  // namespace pxc
