// Files and peers of a later release are refused by their version.
#include <csignal>

#include "apps/pixelcrypt-remote/link/link.h"
#include "base/host_crypto.h"
#include "frames/desktop/control.h"
#include "media/sealed_file.h"
#include "tests/support/remote_server.h"

namespace pxc::test {
namespace {

constexpr uint8_t kNextVersion = frames::kLatestVersion + 1;
// The version follows the magic, in both a preamble and a grant.
constexpr size_t kVersionPlace = 4;

bool asksToUpgrade(const std::string& output) {
  return output.find(fmt::format("version {}", kNextVersion)) != std::string::npos &&
         output.find("upgrade pixelcrypt") != std::string::npos;
}

void checkRefuses(const Outcome& outcome) {
  CHECK_MESSAGE((outcome.status == 1 && asksToUpgrade(outcome.output)), outcome.output);
}

// A peer from a later release, which has the key and sends one record.
struct LaterPeer {
  LaterPeer(remote::End end, File socket, const remote::Record& record)
      : tls(end, {hex(Sandbox::kKey)}), link(tls, std::move(socket)) {
    std::signal(SIGPIPE, SIG_IGN);  // NOLINT(cert-err33-c)
    REQUIRE(eventually([&] { return link.handshake(); }));
    link.send(record);
    link.flush();
  }

  remote::Tls tls;
  remote::Link link;
};

}  // namespace

TEST_SUITE_BEGIN("apps/newer");

TEST_CASE_FIXTURE(Sandbox, "play, unpack and info refuse a sealed file of the next version") {
  pack("plain.mp4");
  const media::SealedReader reader(std::make_unique<media::Source>(media::Location(path("sealed"))));
  const ByteView preamble = reader.preambleBytes();
  Bytes newer(preamble.begin(), preamble.end() - sizeof(Digest));
  newer[kVersionPlace] = kNextVersion;
  append(newer, sha256(newer));
  Bytes file = read("sealed");
  for (auto at = file.begin();
       (at = std::search(at, file.end(), preamble.begin(), preamble.end())) != file.end();)
    at = std::copy(newer.begin(), newer.end(), at);
  write("newer", file);
  for (const char* command :
       {"play --key key --headless", "unpack --key key -o clear.mkv", "info", "info --json"})
    checkRefuses(run(fmt::format("pixelcrypt {} newer", command)));
  CHECK(!has("clear.mkv"));
}

TEST_CASE_FIXTURE(Sandbox, "view refuses a server of the next version") {
  engine();
  const File listener = remote::listenOn(remote::resolve("127.0.0.1:0"));
  const auto viewer = start("exec timeout 60 pixelcrypt-remote view --key key --headless " +
                            remote::addressOf(listener).name());
  remote::waitFor({{listener.descriptor(), POLLIN}}, std::chrono::minutes(1));
  Bytes grant = frames::Grant{}.serialise();
  grant[kVersionPlace] = kNextVersion;
  remote::Address peer;
  const LaterPeer server(remote::End::Server, remote::acceptFrom(listener, peer).value(),
                         {remote::RecordKind::Message, grant});
  checkRefuses(viewer->wait());
}

TEST_CASE("serve refuses a viewer of the next version, and goes on") {
  const Desktop desktop({320, 200});
  const RemoteServer server(desktop);
  Bytes request = frames::serialise(frames::KeyOffer{});
  request[0] = kNextVersion;
  const LaterPeer viewer(remote::End::Viewer,
                         remote::startConnecting(remote::resolve(server.address).front()),
                         {remote::RecordKind::Request, request});
  CHECK(eventually([&] { return asksToUpgrade(server.process->output()); }));
  desktop.must("pixelcrypt-remote view --key key --headless --frames 1 " + server.address);
}

TEST_SUITE_END();

}  // namespace pxc::test
