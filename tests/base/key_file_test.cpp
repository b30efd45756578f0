#include "base/key_file/key_file.h"

#include <openssl/evp.h>

#include <algorithm>
#include <random>

#include "tests/support/devices.h"

namespace pxc::test {
namespace {

constexpr std::string_view kId = "0123456789abcdef0123456789abcdef";
constexpr std::string_view kKey = "fbefbeffffff00112233445566778899";

std::string utf16(std::string_view text, bool bigEndian) {
  std::string wide;
  for (const char character : text)
    wide += bigEndian ? std::string{'\0', character} : std::string{character, '\0'};
  return wide;
}

std::string errorOf(std::string_view text) {
  try {
    KeyFile::parse(viewOf(text));
  } catch (const Error& error) {
    CHECK(error.status() == PXC_ERROR_WRONG_KEY);
    return error.what();
  }
  return "no error";
}

// Returns each key as "ID:KEY ", in hex.
std::string keysOf(std::string_view text) {
  std::string keys;
  try {
    const KeyFile file = KeyFile::parse(viewOf(text));
    for (const NamedKey& key : file.keys()) keys += fmt::format("{}:{} ", toHex(key.id), toHex(key.secret));
  } catch (const Error& error) {
    keys = error.what();
  }
  return keys;
}

std::string base64ByOpenSsl(ByteView bytes) {
  Bytes text(2 * bytes.size() + 4);
  return {text.begin(),
          text.begin() + EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()))};
}

std::string base64UrlOf(ByteView bytes) {
  std::string text = base64ByOpenSsl(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

// Writes keys in forms that it chooses at random.
class RandomKeyWriter {
 public:
  explicit RandomKeyWriter(uint32_t seed) : random_(seed) {}

  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  // Many bytes are 0xff, so that base64 often has two slashes in a row.
  Bytes bytes(size_t size) {
    Bytes made(size);
    for (uint8_t& byte : made) byte = random_() % 6 == 0 ? 0xff : static_cast<uint8_t>(random_());
    return made;
  }

  std::string line(ByteView id, ByteView key) {
    const std::string base64 = base64ByOpenSsl(key);
    std::string text = id.empty() ? "" : inHex(id) + oneOf({":", " : ", ":\t"});
    text += base64.ends_with('=') && oneOf({true, false}) ? base64 : inHex(key);
    return text + oneOf({"", "  ", " # a:b", "\t// Note {", "#"});
  }

  std::string json(ByteView id, ByteView key) {
    const std::string idMember = id.empty() ? R"("n":[1.5e3,null,{}])" : member("kid", id);
    const std::string keyMember = member("k", key);
    const bool idFirst = oneOf({true, false});
    return fmt::format(R"({{"keys":[{{{},{}"kty":"oct",{}}}]}})", idFirst ? idMember : keyMember,
                       oneOf({"", "\n  ", " // \"k\"\n", " # }\r"}), idFirst ? keyMember : idMember);
  }

 private:
  std::string inHex(ByteView bytes) {
    std::string text = oneOf({"", "0x"});
    for (const char digit : toHex(bytes)) text += oneOf({digit, static_cast<char>(std::toupper(digit))});
    return text;
  }
  std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text)
      result += random_() % 8 == 0 ? fmt::format("\\u{:04x}", int{c}) : c == '/' ? "\\/" : std::string(1, c);
    return result;
  }
  std::string member(std::string_view name, ByteView bytes) {
    const std::string value = escaped(oneOf({base64ByOpenSsl(bytes), base64UrlOf(bytes)}));
    return fmt::format(R"("{}": "{}")", escaped(name), value);
  }

  std::mt19937 random_;
};

}  // namespace

TEST_SUITE_BEGIN("base/key_file");

TEST_CASE("a key is found however its file was saved") {
  const std::string line = fmt::format("{}:{}", kId, kKey);
  const std::string json =
      R"({"keys": [{"kty": "oct", "k": "----____ABEiM0RVZneImQ", "kid": "ASNFZ4mrze8BI0VniavN7w"}], "type": "temporary"})";
  const std::vector<std::string> files = {
      line,
      line + "\n",
      line + "\r\n",
      "\r" + line + "\r",
      "\xef\xbb\xbf" + line + "\r\n",
      "0123456789ABCDEF0123456789ABCDEF:FBEFBEFFFFFF00112233445566778899",
      "\xff\xfe" + utf16("# key\r\n" + line + "\r\n", false),
      "\xfe\xff" + utf16(line, true),
      utf16(line, false),
      utf16(line, true),
      "\n\n# caf\xc3\xa9 \xe9\n; two\n// three\n  \t\n" + line + "  # four\n\n",
      line + "\n" + line,
      fmt::format(" \t{} : {}\xc2\xa0", kId, kKey),
      fmt::format("0x{}:0x{}", kId, kKey),
      "01234567-89ab-cdef-0123-456789abcdef:fbefbeff ffff0011 22334455 66778899",
      json,
      "\xff\xfe" + utf16(json, false),
      "# keys\n" + json,
      json + " # mine\n; more\n",
      line + "//NoSpace",
      line + "//NoSpaceAt=",
      fmt::format("{}:fbefbeff ffff0011 22334455 66778899//NoSpaceAtAllA", kId),
      fmt::format("{}:++++////ABEiM0RVZneImQ== // base64", kId),
      "ASNFZ4mrze8BI0VniavN7w:----____ABEiM0RVZneImQ",
      "//++++////ABEiM0RVZneImQ==\n//ProductionKeysFromQA\n" + line,
      "[ # mine\r{\"k\": \"--++__//ABEiM0RVZneImf\", /* id */ \"kid\": \"ASNFZ4mrze8BI0VniavN7w\",},]",
      R"({"\u006b":"----____ABEiM0RVZneImQ\u003d\u003d\n","kid":"ASNFZ4mrze8BI0VniavN7w\u003D\u003D"})",
      R"({"keys":[{"kid":"ASNFZ4mrze8BI0VniavN7w==","note":"a \"k\": }","k":"++++\/\///ABEiM0RVZneImQ=="}]})"};
  for (size_t i = 0; i < files.size(); ++i) {
    INFO("file ", i);
    const KeyFile file = KeyFile::parse(viewOf(files[i]));
    REQUIRE(file.keys().size() == 1);
    CHECK(toHex(file.keys()[0].id) == kId);
    CHECK(toHex(file.keys()[0].secret) == kKey);
  }
}

TEST_CASE("lone keys and several keys") {
  const KeyFile file = KeyFile::parse(viewOf(fmt::format("{0}\n01:{0}{0}\n02:{0}{0}{0}{0}", kKey)));
  REQUIRE(file.keys().size() == 3);
  CHECK(file.keys()[0].id.empty());
  CHECK(toHex(file.keys()[0].secret) == kKey);
  CHECK(file.keys()[1].secret.size() == 32);
  CHECK(file.keys()[2].id == Bytes{2});
}

TEST_CASE("a lone key may be raw bytes or base64") {
  for (const size_t size : {16, 24, 32, 64}) {
    for (uint32_t seed = 0; seed < 50; ++seed) {
      const Bytes key = randomBytes(size, seed);
      const std::string base64 = base64ByOpenSsl(key);
      std::vector<std::string> files = {{key.begin(), key.end()}, base64, base64UrlOf(key) + "\r\n"};
      for (const size_t columns : {64, 76}) {
        if (base64.size() > columns) files.push_back(std::string(base64).insert(columns, "\n") + "\n");
      }
      for (const std::string& file : files) CHECK(keysOf(file) == fmt::format(":{} ", toHex(key)));
    }
  }
  for (const char* key : {"000102030405060708090a0b0c0d0e0f", "00000000000000000000000000000001",
                          "5f1e2d3c4b5a69788796a5b4c3d2e1f0", "7b22ff0023808182fe0a3a900102c0c0"}) {
    const Bytes raw = hex(key);
    CHECK(keysOf(std::string(raw.begin(), raw.end())) == fmt::format(":{} ", key));
  }
}

TEST_CASE("text that is not a whole key is never taken as raw bytes") {
  const std::string key(kKey);
  for (const std::string& text : std::vector<std::string>{
           "YELLOW SUBMARINE", key.substr(0, 16), key.substr(0, 15) + "\n", key.substr(0, 24),
           key.substr(0, 31) + "\n", key.substr(0, 30) + "\r\n", key.substr(0, 31) + '\0',
           key.substr(0, 31) + "O", key + key.substr(0, 31) + "\n", "\xef\xbb\xbf" + key.substr(0, 29),
           "not-a-key-not-a-key-not-a-key-12", "mot de pass\xe9 \xe0 1", "парольми", "合言葉です\n",
           "\xff\xfe" + utf16(key.substr(0, 31), false), utf16(key.substr(0, 16), false),
           utf16(key.substr(0, 8), true), key.substr(0, 31) + "\n#" + std::string(31, '\xea')}) {
    REQUIRE(text.size() % 8 == 0);
    CHECK_MESSAGE(errorOf(text).ends_with("write them in hex, as 'xxd -p -c 64' does"), text);
  }
}

TEST_CASE("mistyped hex, or a heading, is never taken as base64") {
  const std::string twice = fmt::format("{0}{0}", kKey);
  for (size_t size = 1; size < twice.size(); ++size) {
    if (size != 32 && size != 48) CHECK(errorOf(twice.substr(0, size) + "\n") != "no error");
  }
  for (size_t at = 0; at < kKey.size(); ++at) {
    for (const char typo : {'O', 'l', '/', '_'})
      CHECK(errorOf(std::string(kKey).replace(at, 1, 1, typo) + "\n") ==
            "line 1: the key is not whole bytes in hex");
  }
  CHECK(errorOf(fmt::format("{}=", kKey)) == "line 1: the key is neither hex nor base64");
  CHECK(errorOf(fmt::format("ProductionKeysFromOurQ\n{}", kKey)).starts_with("line 1: among other keys"));
}

TEST_CASE("JSON that is not clear gives no key") {
  const std::string key = R"("k":"----____ABEiM0RVZneImQ")";
  CHECK(errorOf(fmt::format("{{{0},\n{0}}}", key)) ==
        R"(line 2: an object has two "k" or two "kid" members)");
  CHECK(errorOf(fmt::format("{{\"n\":\"\\n\",\r\n{} 1}}", key)).starts_with("line 2: the JSON is malformed"));
  CHECK(errorOf(fmt::format("[{{{}}}", key)) == "line 1: the JSON is cut off");
  CHECK(errorOf(std::string(kMaxKeyFileSize, '[')) == "line 1: the JSON is nested more than 32 deep");
  CHECK(errorOf(R"({"k": ["----____ABEiM0RVZneImQ"]})") == "the file holds no key");
  for (const char* stray : {"\\u00e9", "\xc3\xa9", "\\u0000", "=", "\\\\"}) {
    CHECK(errorOf(fmt::format(R"({{"k":"----_{}__ABEiM0RVZneImQ"}})", stray)) ==
          "line 1: the key is not base64url");
  }
}

TEST_CASE("random keys are read back from random mixtures of the forms") {
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    RandomKeyWriter writer(seed);
    const std::string lineEnd = writer.oneOf({"\n", "\r\n", "\r"});
    std::string text;
    std::string expected;
    for (int count = writer.oneOf({1, 1, 2, 5}); count > 0; --count) {
      const Bytes id = writer.bytes(writer.oneOf<size_t>({0, 8, 16, 16}));
      const Bytes key = writer.bytes(writer.oneOf<size_t>({16, 24, 32, 64}));
      text += writer.oneOf<std::string>({"", lineEnd, "# Keys" + lineEnd, "; old" + lineEnd, " "});
      text += (writer.oneOf({true, false}) ? writer.line(id, key) : writer.json(id, key)) + lineEnd;
      expected += fmt::format("{}:{} ", toHex(id), toHex(key));
    }
    INFO("seed ", seed, ": ", text);
    REQUIRE(keysOf(writer.oneOf({text, "\xef\xbb\xbf" + text, "\xff\xfe" + utf16(text, false),
                                 utf16(text, true)})) == expected);
  }
}

TEST_CASE("an error gives the line's number, and never the line") {
  CHECK(errorOf("") == "the file holds no key");
  CHECK(errorOf(std::string(16, '\x91') + "\n") ==
        "the file is not text, and a raw key has 16, 24, 32 or 64 bytes, not 17");
  CHECK(errorOf(fmt::format("{};{}", kId, kKey)) == "line 1: the key is not whole bytes in hex");
  CHECK(errorOf(fmt::format("{}\t{}", kId, kKey)).starts_with("line 1: put a colon"));
  CHECK(errorOf("# only a comment\n") == "the file holds no key");
  CHECK(errorOf(fmt::format("\r\n\r\n{}:{}0", kId, kKey)) == "line 3: the key is not whole bytes in hex");
  CHECK(errorOf(fmt::format("{}\nname:{}", kKey, kKey)) == "line 2: the key id is not whole bytes in hex");
  CHECK(errorOf(fmt::format("{}00", kKey)) == "line 1: the key has 136 bits, not 128, 192, 256 or 512");
  CHECK(errorOf(fmt::format("01:{}\n01:{}", kKey, kId)) == "line 2: duplicate key id with a different key");
  CHECK(errorOf("{\"keys\":\n[{\"k\": \"not base64\"}]}") == "line 2: the key is not base64url");
}

TEST_CASE("no truncation of a key file gives a key") {
  for (const std::string& text :
       {fmt::format("01:{}", kKey), std::string(R"({"keys":[{"kid":"AQ","k":"----____ABEiM0RVZneImQ"}]})")}) {
    for (size_t size = 0; size < text.size(); ++size) CHECK(errorOf(text.substr(0, size)) != "no error");
  }
}

TEST_CASE("without its backslashes, an escaped key is the one that release 0.1.0 took it for") {
  const KeyFile file =
      KeyFile::parse(viewOf(R"({"keys":[{"kty":"oct","k":"AAECAwQFBgcICQoLDA0ODwu003du003d"}]})"));
  CHECK(toHex(file.keys().at(0).secret) == "000102030405060708090a0b0c0d0e0f0bb4d3776ed34ddd");
}

TEST_SUITE_END();

}  // namespace pxc::test
