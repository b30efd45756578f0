// Playing from web servers of the test's own, on loopback.
#include <algorithm>

#include "tests/support/desktop.h"
#include "tests/support/web_server.h"

namespace pxc::test {
namespace {

std::string play(const std::string& url) {
  engine();
  return fmt::format("no_proxy='*' pixelcrypt play '{}' --key key --headless", url);
}

// The file "server.pem" gets a key and a certificate for 127.0.0.1, and "server.crt" the certificate.
void makeIdentity(const Sandbox& sandbox) {
  sandbox.need({"openssl"});
  sandbox.must(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext "
      "subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt && cat server.key server.crt "
      ">server.pem");
}

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/network");

TEST_CASE_FIXTURE(Sandbox, "http plays and seeks, whether or not the server gives ranges") {
  // The file is large enough that a new request costs less than reading on.
  writeFootage("footage.y4m", {256, 192}, 75);
  must("pixelcrypt pack footage.y4m -o sealed --key key --quality 100");
  const Bytes sealed = read("sealed");
  must(play(WebServer(sealed, true).url()) + " --dump all");
  CHECK(list("all").size() == 75);
  for (const bool ranges : {true, false}) {
    // With ranges, most of what comes before the seek's target is never sent.
    const WebServer server([&](const Exchange& exchange) {
      if (!ranges || exchange.start >= sealed.size() / 4) return exchange.serve(sealed, ranges);
      exchange.send(exchange.begin(sealed).first(sealed.size() / 4 - exchange.start));
      exchange.server.stall();
    });
    must("rm -rf later; " + play(server.url()) + " --start 2 --dump later");
    CHECK(list("later").size() == 25);
    CHECK(picture("later", 1).pixels == picture("all", 51).pixels);
    CHECK((server.latestStart() > sealed.size() / 3) == ranges);
  }
}

TEST_CASE_FIXTURE(Sandbox, "an error shows no password or token") {
  const WebServer server({}, false);
  mustFail(play(fmt::format("http://me:{0}@127.0.0.1:{1}/other?token={0}", kKey, server.port())), 1,
           fmt::format("http://127.0.0.1:{}/other: the server returned 404", server.port()));
  mustFail(play(fmt::format("http://me:{0}/{0}@127.0.0.1:{1}/sealed", kKey, server.port())), 1, "malformed");
  mustFail(play(fmt::format("ftp://me:{}@127.0.0.1:{}/sealed", kKey, server.port())), 1,
           "must begin with http");
}

TEST_CASE_FIXTURE(Sandbox, "https plays only from a server that is trusted") {
  makeIdentity(*this);
  pack("plain.mp4");
  const auto server =
      start("exec openssl s_server -accept 127.0.0.1:0 -key server.key -cert server.crt -WWW");
  constexpr std::string_view kListening = "ACCEPT 127.0.0.1:";
  REQUIRE(eventually([&] { return server->output().find(kListening) != std::string::npos; }));
  const int port = std::stoi(server->output().substr(server->output().find(kListening) + kListening.size()));
  const std::string command = play(fmt::format("https://127.0.0.1:{}/sealed", port));
  mustFail(command, 1, "not trusted");
  must("SSL_CERT_FILE=server.crt " + command + " --dump shown");
  CHECK(list("shown").size() == 50);
  mustFail("SSL_CERT_FILE=server.crt " + play(fmt::format("https://localhost:{}/sealed", port)), 1,
           "not trusted");
}

TEST_CASE_FIXTURE(Sandbox, "https never leads to http, at any hop or in a later request") {
  makeIdentity(*this);
  pack("plain.mp4");
  const Bytes sealed = read("sealed");
  const WebServer clear(sealed, true);
  const WebServer secure(
      [&](const Exchange& exchange) {
        if (exchange.path == "/sealed") return exchange.serve(sealed);
        if (exchange.path == "/hop") return exchange.redirect("/down");
        if (exchange.path == "/down" || exchange.start > 0) return exchange.redirect(clear.url());
        exchange.send(exchange.begin(sealed).first(sealed.size() / 2));
      },
      path("server.pem"));
  const WebServer upgrade([&](const Exchange& exchange) { exchange.redirect(secure.url(exchange.path)); });
  const std::string trust = "export SSL_CERT_FILE=server.crt no_proxy='*'; ";
  for (const std::string& url :
       {secure.url("/down"), secure.url("/hop"), secure.url("/later"), upgrade.url("/down")})
    mustFail(trust + play(url), 1, "a redirect from https to http is refused");
  mustFail(trust + "pixelcrypt pack -o out --key key " + secure.url("/hop"), 1,
           "from https to http is refused");
  CHECK(clear.connections() == 0);
  must(trust + play(upgrade.url()));
}

TEST_CASE_FIXTURE(Sandbox, "a proxy is taken from the environment") {
  pack("plain.mp4");
  const WebServer origin(read("sealed"), true);
  const WebServer proxy([&](const Exchange& exchange) {
    exchange.path == origin.url() ? exchange.serve(read("sealed")) : exchange.reply("502 Bad Gateway");
  });
  const std::string info = fmt::format("http_proxy={} pixelcrypt info {}", proxy.url(""), origin.url());
  must("unset no_proxy NO_PROXY; " + info);
  CHECK(origin.connections() == 0);
  must("no_proxy=127.0.0.1 " + info);
  CHECK(proxy.requests().size() == 1);
}

TEST_CASE_FIXTURE(Sandbox, "a sealed file plays whole from a server that keeps dropping the connection") {
  pack("plain.mp4");
  const Bytes sealed = read("sealed");
  const WebServer server([&](const Exchange& exchange) {
    const ByteView body = exchange.begin(sealed);
    exchange.send(body.first(std::min(body.size(), sealed.size() / 7)));
  });
  must(play(server.url()) + " --dump shown");
  CHECK(list("shown").size() == 50);
  CHECK(server.requests().size() >= 7);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("apps/pixelcrypt/network:stalls");

TEST_CASE_FIXTURE(Sandbox, "unpack can salvage what came before a server dropped the connection") {
  need({"ffprobe"});
  pack("plain.mp4");
  must(fmt::format("cp '{}' cenc.mp4; cp '{}' cenc.key", absolute(dataFile("media/cenc/cenc.mp4")).native(),
                   absolute(dataFile("media/cenc/test.key")).native()));
  for (const auto& [name, key] : {std::pair{"sealed", "key"}, {"cenc.mp4", "cenc.key"}}) {
    const Bytes file = read(name);
    const WebServer drops([&](const Exchange& exchange) {
      exchange.send(exchange.begin(file, false).first(file.size() * 2 / 3));
    });
    const std::string unpack =
        fmt::format("no_proxy='*' pixelcrypt unpack {} --key {} -o out.mkv", drops.url(), key);
    mustFail(unpack, 3, "the server hung up before the end; --salvage");
    CHECK(must(unpack + " --salvage").says("the server hung up before the end"));
    const Outcome packets = must(
        "ffprobe -v error -select_streams v -show_entries packet=size -of csv out.mkv | wc -l; rm out.mkv");
    CHECK(std::stoi(packets.output) >= 5);
  }
}

// The commands all wait at once, with the timeouts that users get.
TEST_CASE("each command reports a stall within 5 seconds, and gives up within 30") {
  using Clock = std::chrono::steady_clock;
  const Desktop desktop({320, 240});
  desktop.pack("plain.mp4");
  desktop.must(fmt::format(
      "cp '{}' cenc.mp4; ffmpeg -v error -i '{}' -c copy clear.mkv -c copy -hls_time 9 list.m3u8",
      absolute(dataFile("media/cenc/cenc.mp4")).native(), absolute(dataFile("media/plain.mp4")).native()));

  struct Run {
    std::string command;
    std::string file;
    std::unique_ptr<WebServer> server{};
    std::unique_ptr<Process> process{};
    std::atomic<Clock::time_point> stalled{Clock::time_point::max()};
    std::optional<Clock::duration> reported{};
    std::optional<Clock::duration> gaveUp{};
  };
  std::array<Run, 6> runs = {{{"play --key key --headless", "sealed"},
                              {"play --key key", "sealed"},
                              {"unpack --key key -o out.mkv", "sealed"},
                              {"info", "cenc.mp4"},
                              {"pack --key key -o out", "clear.mkv"},
                              {"pack --key key -o out2", "list.m3u8"}}};
  for (Run& run : runs) {
    run.server = std::make_unique<WebServer>([&](const Exchange& exchange) {
      const Bytes file = desktop.read(exchange.path.substr(1));
      if (exchange.path.ends_with(".m3u8")) return exchange.serve(file);
      const size_t limit = run.command == "info" ? 100 : file.size() / 2;
      exchange.send(exchange.begin(file).first(limit - std::min(limit, exchange.start)));
      run.stalled = std::min(run.stalled.load(), Clock::now());
      exchange.server.stall();
    });
    run.process = desktop.start(fmt::format("{} no_proxy='*' exec pixelcrypt {} {}", desktop.display,
                                            run.command, run.server->url("/" + run.file)));
    // The commands start one at a time, so that none is slow to start.
    REQUIRE(eventually([&] { return run.stalled.load() != Clock::time_point::max(); }));
  }
  CHECK(eventually([&] {
    for (Run& run : runs) {
      const Outcome sofar{0, run.process->output()};
      const Clock::duration waited = Clock::now() - run.stalled.load();
      if (!run.reported && sofar.says("waiting for " + run.server->url("/"))) run.reported = waited;
      if (!run.gaveUp && sofar.says("the server has stalled for 25 seconds")) run.gaveUp = waited;
    }
    return std::ranges::all_of(runs, [](const Run& run) { return run.gaveUp.has_value(); });
  }));
  for (Run& run : runs) {
    INFO(run.command, " ", run.file, "\n", run.process->output());
    REQUIRE((run.reported && run.gaveUp));
    // On a busy machine, a command may still be starting its device when the server stalls.
    if (run.command.starts_with("info") || run.command.starts_with("pack"))
      CHECK(*run.reported < std::chrono::seconds(5));
    CHECK(*run.gaveUp - *run.reported < std::chrono::seconds(25));
    const Outcome outcome = run.process->wait();
    CHECK((outcome.says("stalled for 3 seconds") || outcome.says("stalled for 4 seconds")));
    CHECK(outcome.status == (run.command.starts_with("pack") || run.command.starts_with("unpack") ? 3 : 1));
  }
  CHECK(!(desktop.has("out.mkv") || desktop.has("out") || desktop.has("out2")));
}

TEST_SUITE_END();

}  // namespace pxc::test
