// Keys as other tools write them, through the commands.
#include "tests/support/video/encrypted_files.h"

namespace pxc::test {

TEST_SUITE_BEGIN("apps/pixelcrypt/key_form");

TEST_CASE_FIXTURE(Sandbox, "escaped JSON, raw bytes and base64 give the key that they spell") {
  need({"openssl"});
  write("in", randomBytes(100, 1));
  for (const auto& [file, key] : {std::pair{"escaped.json", "000102030405060708090a0b0c0d0e0f"},
                                  {"key.bin", "5f1e2d3c4b5a69788796a5b4c3d2e1f0"},
                                  {"key.b64", "5f1e2d3c4b5a69788796a5b4c3d2e1f0"}}) {
    must(
        fmt::format("pixelcrypt cipher encrypt --cipher aes-128-ecb --backend cpu --key '{}/{}' in - | "
                    "cmp - <(openssl enc -aes-128-ecb -K {} -in in)",
                    absolute(dataFile("media/keys")).native(), file, key));
  }
}

TEST_CASE_FIXTURE(Sandbox, "a file with OpenSSL's Salted__ header is refused, and the error's remedy works") {
  need({"openssl"});
  write("plain", randomBytes(1000, 1));
  for (const std::string cipher : {"aes-256-cbc", "aes-128-ctr", "chacha20"}) {
    const std::string openssl = fmt::format("openssl enc -{} -pbkdf2 -pass pass:word ", cipher);
    must(fmt::format(
        "{0} -in plain -out salted && {0} -d -P -in salted >found && "
        "sed -n 's/^key=//p' found >derived && sed -n 's/^iv =//p' found >iv && base64 salted >text",
        openssl));
    const std::string decrypt = fmt::format(
        "pixelcrypt cipher decrypt --backend cpu --cipher {} --key derived --iv $(cat iv) ", cipher);
    mustFail(decrypt + "salted out", 1, "Salted__");
    mustFail("cat salted | " + decrypt + "- out", 1, "Salted__");
    mustFail("cat text | " + decrypt + "- out", 1, "base64 -d");
    must("tail -c +17 salted | " + decrypt + "- - | cmp - plain");
  }
}

TEST_CASE_FIXTURE(EncryptedFiles,
                  "a key id may be in a GUID's byte order, and one of zeros takes the only key") {
  const auto encryptUnder = [&](std::string_view id) {
    must(
        fmt::format("ffmpeg -v error -y -i media/plain.mp4 -an -c copy -encryption_scheme cenc-aes-ctr "
                    "-encryption_key 5f1e2d3c4b5a69788796a5b4c3d2e1f0 -encryption_kid {} encrypted.mp4",
                    id));
  };
  const auto picturesOf = [&](const std::string& video) {
    return must("ffmpeg -v error -i " + video + " -an -f md5 -").output;
  };
  const std::string unpack = "pixelcrypt unpack encrypted.mp4 --force -o clear.mp4 --key ";
  must("cat key media/keys/guid-order.key >two");
  encryptUnder("0123456789abcdef0011223344556677");
  must(unpack + "two");
  CHECK(picturesOf("clear.mp4") == picturesOf("media/plain.mp4"));
  mustFail(unpack + "key", 3, "which the key file lacks");

  encryptUnder(std::string(32, '0'));
  must("rm clear.mp4; " + unpack + "media/keys/test.key");
  CHECK(picturesOf("clear.mp4") == picturesOf("media/plain.mp4"));
  mustFail(unpack + "two", 3, "which the key file lacks");
}

TEST_SUITE_END();

}  // namespace pxc::test
