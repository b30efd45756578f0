// Text is examined a character at a time throughout, because the C library's searches leave whole runs of
// it in vector registers.
#include "base/key_file/key_file.h"

#include <fcntl.h>
#include <sodium/utils.h>

#include <algorithm>

#include "base/host_crypto.h"
#include "base/key_file/contents.h"
#include "base/key_file/encoding.h"
#include "base/key_file/json.h"
#include "base/key_file/secret_file.h"

namespace pxc {
namespace {

constexpr size_t kKeyIdSize = 16;
constexpr size_t kMaxKeyIdSize = 255;
// A 512-bit key has 88 characters of base64, which openssl wraps at 64 columns and base64(1) at 76.
constexpr size_t kMaxBase64Size = 88;
// No base64 key lies further into its line than this, and searching further would take quadratic time.
constexpr size_t kMaxEntrySize = kKiB;

bool endsWord(uint8_t character) {
  return character == ' ' || character == '\t' || character == ':' || character == '#';
}

class Parser {
 public:
  Parser(MutableBytes text, MutableBytes secrets) : text_{text}, free_(secrets), decoder_(text.size()) {}

  std::vector<NamedKey> parse() {
    while (!text_.rest.empty()) {
      if (isBlank(text_.peek())) {
        text_.take();
      } else if (text_.peek() == '{' || text_.peek() == '[') {
        takeJsonKeys(text_, [this](ByteView id, ByteView key) { addFromJson(id, key); });
      } else {
        const ByteView line = nextLine();
        parseEntry(withoutBlanks(withoutComment(line)));
        for (size_t count = line.size(); count > 0; --count) text_.take();
      }
    }
    if (keys_.empty()) fail(PXC_ERROR_WRONG_KEY, "the file holds no key");
    // Among other keys, a word of the right length may as well be a heading.
    if (unpaddedLine_ != 0 && keys_.size() > 1) {
      KeyText{.line = unpaddedLine_}.refuse(
          "among other keys, a base64 key needs its padding or a key id; start a comment with #");
    }
    return std::move(keys_);
  }

 private:
  bool isBase64Key(ByteView text) {
    const std::optional<ByteView> key = looksLikeBase64(text) ? decoder_.base64(text) : std::nullopt;
    return key && isKeySize(key->size());
  }

  // Returns the current line, together with the next if a base64 key wraps onto it.
  ByteView nextLine() {
    const ByteView rest = text_.rest;
    const ByteView line = rest.first(lengthBefore(rest, isLineEnd));
    if ((line.size() != 64 && line.size() != 76) || !looksLikeBase64(line)) return line;
    const size_t next = line.size() + lengthBefore(rest.subspan(line.size()), std::not_fn(isLineEnd));
    const size_t nextSize = lengthBefore(rest.subspan(next), isLineEnd);
    const ByteView both = rest.first(next + nextSize);
    return line.size() + nextSize == kMaxBase64Size && isBase64Key(both) ? both : line;
  }

  // Two slashes may also be digits of base64, but not after a whole key in hex, and at the start of a word
  // only if the key is padded.
  bool isInBase64Key(ByteView line, size_t at) {
    size_t start = at;
    while (start > 0 && !endsWord(line[start - 1])) --start;
    const ByteView word = line.subspan(start, lengthBefore(line.subspan(start), endsWord));
    size_t field = start;
    while (field > 0 && line[field - 1] != ':') --field;
    const std::optional<ByteView> before = decoder_.hex(withoutBlanks(line.subspan(field, at - field)));
    if (before && isKeySize(before->size())) return false;
    return (at > start || word.back() == '=') && isBase64Key(word);
  }

  ByteView withoutComment(ByteView line) {
    // After an id, a semicolon may be meant as the separator, and the id must not be taken for the key.
    if (line[0] == ';') return {};
    for (size_t at = 0; at < line.size(); ++at) {
      const bool slashes = at + 1 < line.size() && (line[at] << 8 | line[at + 1]) == ('/' << 8 | '/');
      if (line[at] == '#' || (slashes && (at > kMaxEntrySize || !isInBase64Key(line, at))))
        return line.first(at);
    }
    return line;
  }

  void parseEntry(ByteView entry) {
    if (entry.empty()) return;
    const size_t colon = lengthBefore(entry, [](uint8_t c) { return c == ':'; });
    if (colon < entry.size()) {
      const ByteView id =
          keep(decodeId(withoutBlanks(entry.first(colon))), "the key id is not whole bytes in hex");
      return add(id, keepKey(withoutBlanks(entry.subspan(colon + 1))));
    }
    const size_t firstWord = lengthBefore(entry, isBlank);
    const size_t idLength = 2 * kKeyIdSize + (entry.size() > 1 && (entry[1] | 0x20) == 'x' ? 2 : 0);
    if (firstWord == idLength && firstWord < entry.size())
      text_.refuse("put a colon between a key id and its key, or no space in a lone key");
    if (looksLikeBase64(entry) && entry.back() != '=' && !decoder_.hex(entry)) unpaddedLine_ = text_.line;
    add({}, keepKey(entry));
  }

  std::optional<ByteView> decodeId(ByteView text) {
    if (const std::optional<ByteView> id = decoder_.hex(text, true)) return id;
    const std::optional<ByteView> id = looksLikeBase64(text) ? decoder_.base64(text) : std::nullopt;
    return id && id->size() == kKeyIdSize ? id : std::nullopt;
  }

  ByteView keepKey(ByteView text) {
    const std::optional<ByteView> key = decoder_.hex(text);
    if (key || !looksLikeBase64(text)) return keep(key, "the key is not whole bytes in hex");
    return keep(decoder_.base64(text), "the key is neither hex nor base64");
  }

  void addFromJson(ByteView idText, ByteView keyText) {
    const ByteView id = keep(decoder_.base64(idText, false), "the key id is not base64url");
    add(id, keep(decoder_.base64(keyText, false), "the key is not base64url"));
  }

  // Copies the decoded bytes into the next free part of the locked memory.
  ByteView keep(std::optional<ByteView> decoded, std::string_view message) {
    if (!decoded) text_.refuse(message);
    const MutableBytes kept = free_.first(decoded->size());
    free_ = free_.subspan(kept.size());
    copySecret(kept.data(), *decoded);
    return kept;
  }

  void add(ByteView id, ByteView secret) {
    if (!isKeySize(secret.size()))
      text_.refuse(fmt::format("the key has {} bits, not 128, 192, 256 or 512", 8 * secret.size()));
    if (id.size() > kMaxKeyIdSize) text_.refuse("the key id is too long");
    NamedKey key{Bytes(id.size()), secret};
    copySecret(key.id.data(), id);
    const auto known = id.empty() ? keys_.end() : std::ranges::find(keys_, key.id, &NamedKey::id);
    if (known == keys_.end()) return keys_.push_back(std::move(key));
    if (known->secret.size() != secret.size() ||
        sodium_memcmp(known->secret.data(), secret.data(), secret.size()) != 0)
      text_.refuse("duplicate key id with a different key");
  }

  KeyText text_;
  MutableBytes free_;
  KeyDecoder decoder_;
  size_t unpaddedLine_ = 0;  // the line of an unpadded base64 key with no id, or 0
  std::vector<NamedKey> keys_;
};

void refuseIfFromAge(ByteView text) {
  for (; !text.empty(); text = text.subspan(1)) {
    if (startsWithText(text, "AGE-SECRET-KEY-") || startsWithText(text, "AGE-PLUGIN-"))
      fail(PXC_ERROR_WRONG_KEY, "it is an age identity, which opens age files, and not a shared key");
    if (startsWithText(text, "age-encryption.org/") || startsWithText(text, "-----BEGIN AGE "))
      fail(PXC_ERROR_WRONG_KEY,
           "it is an age file, or an age identity under a passphrase, and not a shared key");
  }
}

Secret readUpToLimit(const std::string& path) {
  try {
    // The path is never shown, in case a key was typed in its place.
    File file = File::open(path, O_RDONLY | O_NOCTTY, "the key file");
    return readSecret(file, kMaxKeyFileSize);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_IO) throw;
    throw UnreadableKeyFile(PXC_ERROR_WRONG_KEY, error.what());
  }
}

}  // namespace

KeyFile KeyFile::parse(ByteView contents) {
  if (isKeySize(contents.size()) && !mayBeText(contents)) {
    Secret key = Secret::copyOf(contents);
    std::vector<NamedKey> keys = {{{}, key.view()}};
    return {std::move(key), std::move(keys)};
  }
  Secret text(contents.size());
  Secret secrets(contents.size());
  try {
    std::vector<NamedKey> keys = Parser(narrowText(contents, text.bytes()), secrets.bytes()).parse();
    return {std::move(secrets), std::move(keys)};
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_WRONG_KEY) throw;
    refuseIfFromAge(text.view());
    if (!mayBeText(contents))
      fail(error.status(), "the file is not text, and a raw key has 16, 24, 32 or 64 bytes, not {}",
           contents.size());
    if (!isKeySize(contents.size())) throw;
    fail(error.status(),
         "{}; if these {} bytes are the key itself, write them in hex, as 'xxd -p -c 64' does", error.what(),
         contents.size());
  }
}

Secret contentsOfKeyFile(const std::string& path) {
  Secret contents = readUpToLimit(path);
  if (contents.view().size() > kMaxKeyFileSize)
    fail(PXC_ERROR_WRONG_KEY, "the key file is past the limit of {} KiB; is it the right file?",
         kMaxKeyFileSize / kKiB);
  return contents;
}

KeyFile KeyFile::read(const std::string& path) {
  const Secret contents = contentsOfKeyFile(path);
  return usingKeyFile([&] { return parse(contents.view()); });
}

Secret generateKeyFile(size_t keySize) {
  Secret random(kKeyIdSize + keySize);
  fillRandom(random.bytes());
  Secret text(2 * random.view().size() + 2);
  encodeHex(random.view().first(kKeyIdSize), text.bytes());
  text.bytes()[2 * kKeyIdSize] = ':';
  encodeHex(random.view().last(keySize), text.bytes().subspan(2 * kKeyIdSize + 1));
  text.bytes().back() = '\n';
  return text;
}

}  // namespace pxc
