#include "core/key_file.h"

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

}  // namespace

TEST_SUITE_BEGIN("key-files");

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

TEST_CASE("an error gives the line's number, and never the line") {
  CHECK(errorOf("") == "it holds no key");
  CHECK(errorOf(fmt::format("{};{}", kId, kKey)) == "line 1: the key is not whole bytes in hex");
  CHECK(errorOf(fmt::format("{}\t{}", kId, kKey)).starts_with("line 1: put a colon"));
  CHECK(errorOf("# only a comment\n") == "it holds no key");
  CHECK(errorOf(fmt::format("\r\n\r\n{}:{}0", kId, kKey)) == "line 3: the key is not whole bytes in hex");
  CHECK(errorOf(fmt::format("{}\nname:{}", kKey, kKey)) == "line 2: the key id is not whole bytes in hex");
  CHECK(errorOf(fmt::format("{}00", kKey)) == "line 1: the key has 136 bits, not 128, 192, 256 or 512");
  CHECK(errorOf(fmt::format("01:{}\n01:{}", kKey, kId)) ==
        "line 2: this key id stands earlier with another key");
  CHECK(errorOf("{\"keys\":\n[{\"k\": \"not base64\"}]}") == "line 2: the key is not base64url");
}

TEST_CASE("no truncation of a key file gives a key") {
  for (const std::string& text :
       {fmt::format("01:{}", kKey), std::string(R"({"keys":[{"kid":"AQ","k":"----____ABEiM0RVZneImQ"}]})")}) {
    for (size_t size = 0; size < text.size(); ++size) CHECK(errorOf(text.substr(0, size)) != "no error");
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
