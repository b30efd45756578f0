// Tests which peers the server and the viewer admit, and what unauthenticated ones can cost them.
#include <csignal>
#include <list>

#include "tests/apps/pixelcrypt-remote/remote.h"

namespace pxc::test {
namespace {

using remote::Clock;
using remote::RecordKind;

constexpr std::string_view kOtherKey = "00000000000000000000000000000001";

// Returns the PSK options for OpenSSL's own client and server, which take the key only as an argument.
std::string sharedKeyOptions(std::string_view userKey) {
  return fmt::format("-psk {} -psk_identity 'pixelcrypt 1 remote'",
                     toHex(reference::hkdf(hex(userKey), {}, viewOf("pixelcrypt 1 remote psk"), 32)));
}

File connected(const std::string& address) {
  File socket = remote::startConnecting(remote::resolve(address).front());
  remote::waitFor({{socket.descriptor(), POLLOUT}}, std::chrono::minutes(1));
  return socket;
}

bool isClosed(const File& socket) {
  pollfd state{socket.descriptor(), POLLRDHUP};
  return poll(&state, 1, 0) == 1;
}

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/access");

TEST_CASE_FIXTURE(Shared, "a viewer with the wrong key gets no pixel") {
  write("other", viewOf(kOtherKey));
  const Outcome outcome =
      run(fmt::format("pixelcrypt-remote view {} --key other --headless --frames 1 --dump shown", address));
  CHECK((outcome.status == 3 && outcome.says("wrong key") && list("shown").empty()));
  CHECK(says(*remoteServer, "wrong key"));
  CHECK(remoteServer->output().find("is viewing") == std::string::npos);
}

TEST_CASE_FIXTURE(Shared, "only a client with the derived key can move the pointer, and it gets no ticket") {
  need({"openssl"});
  write("motion", hex("080000000400070009"));
  const auto movesPointer = [&](const std::string& options, const char* reply) {
    const Outcome outcome = run(fmt::format(
        "(cat motion; sleep 1.5) | openssl s_client -connect {} -nocommands {}", address, options));
    CHECK_MESSAGE(outcome.says(reply), options, outcome.output);
    CHECK((!outcome.says("Session Ticket") && !outcome.says("Early data was accepted")));
    return must(display + "xdotool getmouselocation").says("x:7 y:9 ");
  };
  const std::string right = sharedKeyOptions(kKey);
  for (const std::string& options :
       {std::string(), sharedKeyOptions(kOtherKey), fmt::format("{} -psk {}", right, kKey),
        right + " -tls1_2", right + " -groups P-256 -allow_no_dhe_kex", right + " -psk_identity other"})
    CHECK_FALSE(movesPointer(options, "alert"));
  CHECK(movesPointer(right, " Temp Key: X25519"));
}

TEST_CASE_FIXTURE(Sandbox, "the viewer refuses a certificate, even a trusted one") {
  engine();
  need({"openssl"});
  must(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout site.key -out site.pem "
      "-subj /CN=127.0.0.1");
  const auto impostor =
      start("sleep 100 | openssl s_server -accept 127.0.0.1:0 -key site.key -cert site.pem");
  REQUIRE(says(*impostor, "ACCEPT 127"));
  const std::string said = impostor->output();
  const int port = std::stoi(said.substr(said.rfind(':') + 1));
  mustFail(
      fmt::format("SSL_CERT_FILE=site.pem pixelcrypt-remote view 127.0.0.1:{} --key key --headless", port), 3,
      "wrong key");
  CHECK(impostor->output().find("CIPHER is") == std::string::npos);
}

TEST_CASE_FIXTURE(Shared, "idle, half-open and garbage connections are few and brief, and keep nobody out" *
                              doctest::test_suite("apps/pixelcrypt-remote/access:strangers")) {
  if (geteuid() != 0) skipSuite("only root can count the descriptors of a program that forbids core dumps");
  ManualViewer viewer(address);
  viewer.follow(*this);
  const auto descriptors = [&] { return list(fmt::format("/proc/{}/fd", remoteServer->id())).size(); };
  const size_t before = descriptors();
  std::list<File> unauthenticated;
  for (size_t i = 0; i < 300; ++i) {
    const Bytes start = std::array{Bytes{}, hex("1603010200010001fc0303"), randomBytes(500, i)}[i % 3];
    send(unauthenticated.emplace_back(connected(address)).descriptor(), start.data(), start.size(),
         MSG_NOSIGNAL);
  }
  CHECK_NOTHROW(ManualLink{address});
  const Clock::time_point start = Clock::now();
  CHECK(descriptors() <= before + 33);
  CHECK(descriptors() > before + 16);
  CHECK(eventually([&] { return std::ranges::all_of(unauthenticated, isClosed); }));
  CHECK(Clock::now() - start < remote::kHandshakeTime + std::chrono::seconds(3));
  CHECK(eventually([&] { return descriptors() == before; }));
  CHECK(std::ranges::count(remoteServer->output(), '\n') < 20);
  must(display + "xsetroot -solid green");
  viewer.follow(*this);
}

TEST_CASE_FIXTURE(
    Shared, "a viewer that stops in mid-record, or breaks the protocol, loses its keys and harms no other") {
  need({"openssl"});
  ManualViewer bystander(address);
  const remote::Record shiftDown = remote::recordOf(remote::KeyInput{0xffe1, true});
  write("half", hex("0600000005010000ffe1"
                    "06000000050100"));
  auto halted = start(fmt::format("(cat half; sleep 100) | openssl s_client -connect {} -nocommands {}",
                                  address, sharedKeyOptions(kKey)));
  CHECK(holds(1));
  halted.reset();
  CHECK(holds(0));

  for (const remote::Record& wrong : {remote::Record{RecordKind::Done},
                                      {RecordKind::Key, {1}},
                                      {RecordKind::Request, Bytes(2000)},
                                      {RecordKind::Request, frames::serialise(frames::KeyOffer{})}}) {
    ManualLink link(address);
    link.send(shiftDown);
    CHECK(holds(1));
    link.send(wrong);
    CHECK(statusOf([&] { link.await(RecordKind::Message); }) == PXC_ERROR_IO);
    CHECK(holds(0));
  }
  bystander.follow(*this);
}

TEST_CASE_FIXTURE(Shared, "there are at most eight viewers, and silent ones are dropped") {
  std::list<ManualLink> silent;
  for (int i = 0; i < 8; ++i) silent.emplace_back(address);
  CHECK(ManualLink(address).await(RecordKind::Full));
  CHECK(says(*remoteServer, "silent for 30 seconds"));
  ManualViewer(address).follow(*this);
}

TEST_CASE_FIXTURE(Shared, "the server's defaults and errors") {
  const std::string serve = display + "pixelcrypt-remote serve --key key --display ";
  CHECK(must("pixelcrypt-remote serve --help").says("127.0.0.1:5970"));
  mustFail(serve + "$DISPLAY --listen " + address, 1, "--listen");
  mustFail(serve + "$DISPLAY --listen 5970", 2, "HOST:PORT");
  mustFail(serve + "''", 2, "such as :0");
  mustFail(serve + "$DISPLAY.9", 1, "cannot open the display");
  mustFail("pixelcrypt-remote serve --display :0 --key missing", 3, "key file");
  server.reset();
  const Outcome outcome = remoteServer->wait();
  CHECK((outcome.status == 1 && outcome.says("display has closed")));
  mustFail(fmt::format("pixelcrypt-remote view {} --key key --headless", address), 1, "Connection refused");
}

TEST_SUITE_END();

}  // namespace pxc::test
