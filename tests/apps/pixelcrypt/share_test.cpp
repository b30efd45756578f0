// Sealed files for recipients: pack -r, share, and identities as --key.
#include "player/input/keys.h"
#include "tests/apps/pixelcrypt/recipients.h"
#include "tests/fuzz/parser_harness.h"
#include "tests/support/web_server.h"

namespace pxc::test {
namespace {

// "sealed" is under the key file, "shared" is its copy for Ann, and "packed" is for Ann alone.
struct Sharing : WithRecipients {
  Sharing() {
    std::filesystem::create_directory_symlink(absolute(dataFile(".")), path("data"));
    must(
        "set -e; pixelcrypt pack data/media/plain.mp4 -o sealed --key key\n"
        "pixelcrypt share sealed -o shared --key key -r $(cat ann.pub)\n"
        "pixelcrypt pack data/media/plain.mp4 -o packed -R ann.pub");
  }

  std::vector<std::pair<int, Bytes>> messagesOf(const std::string& name) const {
    std::vector<std::pair<int, Bytes>> messages;
    const media::Input input = media::openInput(media::Location(path(name)), "matroska");
    for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
         av_packet_unref(packet.get()))
      messages.emplace_back(packet->stream_index, Bytes(packet->data, packet->data + packet->size));
    REQUIRE(messages.size() > 5);
    return messages;
  }

  static size_t offsetOf(ByteView part, const Bytes& file) {
    const auto found = std::ranges::search(file, part);
    REQUIRE(!found.empty());
    return found.begin() - file.begin();
  }

  // Writes "changed", which is "shared" with another age file of the same size.
  void replaceAgeFile(ByteView other) const {
    Bytes file = read("shared");
    const Bytes ageFile = privateDataOf("shared").ageFile;
    REQUIRE(other.size() == ageFile.size());
    std::ranges::copy(other, &file[offsetOf(ageFile, file)]);
    write("changed", file);
  }

  // share authenticates every message, with no GPU.
  static std::string verifying(const char* name, const char* key) {
    return fmt::format("pixelcrypt share {} --key {} -R bob.pub -o /dev/null", name, key);
  }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/share");

TEST_CASE_FIXTURE(Sharing, "share keeps every message, and replaces the recipients") {
  CHECK(messagesOf("shared") == messagesOf("sealed"));
  must("cat shared | pixelcrypt share - -o - --key ann -R bob.pub | cat >again");
  CHECK(messagesOf("again") == messagesOf("sealed"));
  must(verifying("again", "bob") + " && " + verifying("again", "key"));
  mustFail(verifying("again", "ann"), 3, "wrong key: the file is not encrypted to age1");

  must("cat bob ann >both; cat ann.pub bob.pub | pixelcrypt share packed -o two --key both -R -");
  must(verifying("two", "ann") + " && " + verifying("two", "bob"));
  CHECK(must("pixelcrypt info two").says("opens for 2 recipients\n"));
  CHECK(must("pixelcrypt info two --json").says("\"recipients\": 2"));
  CHECK(must("pixelcrypt info shared").says("opens for 1 recipient, and with its key file\n"));
  must("cmp <(pixelcrypt info packed | grep duration) <(pixelcrypt info two | grep duration)");
}

TEST_CASE_FIXTURE(Sharing, "the recipients survive another muxer, and their greatest count") {
  need({"ffmpeg"});
  must("ffmpeg -v error -i packed -map 0 -c copy -copyinkf -f matroska remuxed && " +
       verifying("remuxed", "ann"));
  must("yes $(cat ann.pub) | head -4095 >many; pixelcrypt share packed -o most --key ann -R bob.pub -R many");
  must(verifying("- <most", "bob"));
  mustFail("pixelcrypt share packed -o out --key ann -R bob.pub -R many -R ann.pub", 1, "limit of 4096");
}

TEST_CASE_FIXTURE(Sharing, "age finds only this file's base key, and can wrap it for someone else") {
  need({"age"});
  const auto [preamble, ageFile] = privateDataOf("shared");
  write("block", ageFile);
  must("age -d -i ann -o inside block && age -R bob.pub -o theirs inside");
  Bytes expected = reference::hkdf(hex(kKey), ByteView(preamble).subspan(6 + preamble[5], 32),
                                   viewOf("pixelcrypt 1 base key"), 32);
  append(expected, ByteView(preamble).last(32));
  CHECK(read("inside") == expected);
  replaceAgeFile(read("theirs"));
  must(verifying("changed", "bob"));

  expected[0] ^= 1;
  write("forged", expected);
  must("age -R bob.pub forged >theirs");
  replaceAgeFile(read("theirs"));
  mustFail("pixelcrypt share changed --key bob -R bob.pub -o - >forged", 3, "failed authentication");
  CHECK(read("forged").empty());
}

TEST_CASE_FIXTURE(Sharing, "each change to the age file, and each cut of the header, is refused") {
  const Bytes file = read("packed");
  const Bytes identity = read("ann");
  const Bytes ageFile = privateDataOf("packed").ageFile;
  const auto opening = [&](ByteView bytes) {
    return statusOf([&] {
      const media::SealedReader reader(std::make_unique<media::Source>(bytes));
      player::UserKeys::parse(identity).open(engine(), reader);
    });
  };
  REQUIRE(opening(file) == PXC_OK);
  const size_t end = offsetOf(ageFile, file) + ageFile.size();
  for (size_t at = end - ageFile.size() - 4; at < end; ++at) {
    Bytes changed = file;
    changed[at] ^= 1 << at % 8;
    const pxc_status status = opening(changed);
    CHECK_MESSAGE((status == PXC_ERROR_AUTHENTICATION || status == PXC_ERROR_WRONG_KEY), at);
  }
  CHECK(fuzzSealedHeader(file) == 1);
  for (size_t size = 0; size <= end; ++size) CHECK(fuzzSealedHeader(ByteView(file).first(size)) == 0);
  for (size_t size = 0; size < ageFile.size(); ++size) {
    Bytes changed = file;
    changed[end - ageFile.size() - 2] = static_cast<uint8_t>(size >> 8);
    changed[end - ageFile.size() - 1] = static_cast<uint8_t>(size);
    CHECK(opening(changed) == PXC_ERROR_AUTHENTICATION);
  }

  replaceAgeFile(ageFile);
  mustFail(verifying("changed", "ann"), 3, "those of another sealed file");
  replaceAgeFile(Bytes(ageFile.size()));
  must(verifying("changed", "key"));
}

TEST_CASE_FIXTURE(Sharing, "share names what is wrong, and leaves nothing") {
  Bytes file = read("packed");
  write("cut", ByteView(file).first(file.size() - 1));
  file[offsetOf(messagesOf("packed")[4].second, file) + 20] ^= 1;
  write("damaged", file);
  must("pixelcrypt keygen -o other");
  const auto sharing = [](const char* arguments) {
    return fmt::format("pixelcrypt share {} -R bob.pub", arguments);
  };
  mustFail(sharing("cut -o out --key ann"), 3, "cut off");
  mustFail(sharing("damaged -o out --key ann"), 3, "damaged");
  mustFail(sharing("packed -o out --key key"), 3, "sealed to recipients, and no key file opens it");
  mustFail(sharing("shared -o out --key other"), 3, "which the key file lacks; a recipient's age identity");
  mustFail("pixelcrypt pack data/media/plain.mp4 -o out --key ann", 3,
           "not a shared key; to seal to an age public key, use -r");
  mustFail(sharing("sealed -o out --key ann"), 3, "this is an age identity, and the file has no recipients");
  mustFail(sharing("packed -o out --key ann.pub"), 3, "it is a public key");
  mustFail(sharing("data/media/cenc/cenc.mp4 -o out --key key"), 1, "Common Encryption");
  mustFail(sharing("packed -o shared --key ann"), 1, "--force");
  for (const char* arguments :
       {"packed -o packed --key ann", "packed -o ann --key ann", "packed -o bob.pub --key ann"})
    mustFail(sharing(arguments) + " --force", 2, "also an input");
  must(sharing("packed -o shared --key ann --force"));
  mustFail("pixelcrypt share packed -o out --key ann", 2, "with -r or -R");
  mustFail("pixelcrypt pack data/media/plain.mp4 -o out", 2, "with --key, -r or -R");
  mustFail("pixelcrypt pack data/media/plain.mp4 -o out --key key -R ann.pub", 2, "excludes");
  mustFail("pixelcrypt pack - -o out -R - <ann.pub", 2, "only one file");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("apps/pixelcrypt/share:play");

TEST_CASE_FIXTURE(Sharing,
                  "a recipient sees the owner's pictures, from a pipe and after a seek on a server") {
  engine();
  writeFootage("footage.y4m", {128, 96}, 50);
  must(
      "set -e; pixelcrypt pack footage.y4m -o jpeg --key key --quality 100\n"
      "pixelcrypt share jpeg -o copy --key key -R bob.pub -R ann.pub\n"
      "pixelcrypt play jpeg --key key --headless --dump all\n"
      "cat copy | pixelcrypt play - --key ann --headless --dump piped; diff -r all piped");
  const WebServer server(read("copy"), true);
  must(fmt::format("no_proxy='*' pixelcrypt play {} --key bob --headless --start 1.6 --dump later",
                   server.url()));
  CHECK(list("later").size() == 10);
  CHECK(picture("later", 1).pixels == picture("all", 41).pixels);
}

TEST_CASE_FIXTURE(Sharing, "a shared file of version 1 unpacks, or is salvaged, as the original does") {
  engine();
  need({"ffmpeg"});
  must(
      "pixelcrypt share data/stored/version-1-h264.sealed --key data/stored/version-1.key -R ann.pub -o old");
  CHECK(messagesOf("old") == messagesOf("data/stored/version-1-h264.sealed"));
  for (const char* option : {"", "--salvage"}) {
    must(fmt::format("pixelcrypt unpack old --key ann -o clear.mp4 --force {}", option));
    CHECK(must("ffmpeg -v error -i clear.mp4 -map v -f md5 -").says("MD5=8b1421e902182f985f9217606af9a1bb"));
  }
}

TEST_CASE_FIXTURE(Sharing, "play and unpack name a key of the wrong kind, and another file's recipients") {
  engine();
  replaceAgeFile(privateDataOf("packed").ageFile);
  mustFail("pixelcrypt play changed --key ann --headless", 3, "those of another sealed file");
  mustFail("pixelcrypt play packed --key bob --headless", 3, "not encrypted to age1");
  for (const char* command : {"play --headless", "unpack -o out.mp4"})
    mustFail(fmt::format("pixelcrypt {} data/media/cenc/cenc.mp4 --key ann", command), 3, "needs a key file");
}

TEST_SUITE_END();

}  // namespace pxc::test
