// The HTTP client, in this process and with short timeouts, against servers that misbehave.
#include "media/http.h"

#include "media/source.h"
#include "tests/support/sandbox.h"
#include "tests/support/web_server.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;

constexpr media::HttpTimeouts kShortTimeouts = {100ms, 300ms, 1s};
// These timeouts are for a download that must succeed however busy the machine is.
constexpr media::HttpTimeouts kLongTimeouts = {100ms, 300ms, 1min};

std::vector<std::string> notices;

void note(std::string_view message) { notices.emplace_back(message); }

struct Downloading : Sandbox {
  Downloading() {
    setenv("no_proxy", "*", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
    notices.clear();
  }

  static Bytes restOf(media::ByteStream& stream) {
    Bytes all;
    Bytes step(16 * kKiB);
    while (const size_t count = stream.read(step)) append(all, ByteView(step).first(count));
    return all;
  }

  static Bytes download(const std::string& url, media::HttpTimeouts timeouts = kLongTimeouts) {
    return restOf(*media::HttpClient({}, note, timeouts).get({url}));
  }

  // Sends no byte of the file from `limit` on.
  void serveUpTo(const Exchange& exchange, size_t limit, bool ranges = true) const {
    exchange.send(exchange.begin(file, ranges).first(limit - (ranges ? std::min(exchange.start, limit) : 0)));
  }

  Bytes file = randomBytes(300000, 1);
};

}  // namespace

TEST_SUITE_BEGIN("media/http");

TEST_CASE_FIXTURE(Downloading, "a stall is reported once and then ends the download, wherever it is") {
  const SilentPort unreachable(true);
  const SilentPort mute(false);
  const WebServer halfHeaders([](const Exchange& exchange) {
    exchange.send(viewOf("HTTP/1.1 200 OK\r\nContent-Le"));
    exchange.server.stall();
  });
  const WebServer halfBody([&](const Exchange& exchange) {
    // The server restarts from the beginning each time, which is no progress.
    exchange.send(exchange.begin(file, false, "Accept-Ranges: bytes\r\n").first(1000));
    exchange.server.stall();
  });
  for (const std::string& url :
       {fmt::format("http://127.0.0.1:{}/connect", unreachable.port()),
        fmt::format("https://127.0.0.1:{}/handshake", mute.port()),
        fmt::format("http://127.0.0.1:{}/status", mute.port()), halfHeaders.url(), halfBody.url()}) {
    INFO(url);
    notices.clear();
    CHECK_THROWS_WITH(download(url + "?token=secret", kShortTimeouts),
                      doctest::Contains("the server has stalled"));
    REQUIRE(!notices.empty());
    CHECK(notices.size() <= (url == halfBody.url() ? 2 : 1));
    CHECK(notices[0].starts_with("waiting for " + url + ": the server has stalled"));
  }
}

TEST_CASE_FIXTURE(Downloading, "a download goes on after a stall, a dead connection or a dropped one") {
  const WebServer resumes([&](const Exchange& exchange) {
    serveUpTo(exchange, 1000, false);
    exchange.server.stall(700ms);
    exchange.send(ByteView(file).subspan(1000));
  });
  CHECK(download(resumes.url()) == file);
  CHECK(!notices.empty());
  CHECK(resumes.requests().size() == 1);

  const WebServer dies([&](const Exchange& exchange) {
    if (exchange.start > 0) return exchange.serve(file);
    serveUpTo(exchange, 1000);
    exchange.server.stall();
  });
  CHECK(download(dies.url()) == file);
  CHECK(dies.latestStart() == 1000);

  const WebServer drops([&](const Exchange& exchange) {
    if (exchange.number % 3 == 2) return exchange.reply("503 Service Unavailable");
    serveUpTo(exchange, std::min(exchange.start + 50000, file.size()));
  });
  CHECK(download(drops.url()) == file);

  const WebServer capsRanges([&](Exchange exchange) {
    exchange.end = exchange.start + 70000;
    exchange.serve(file);
  });
  CHECK(download(capsRanges.url()) == file);

  const WebServer forgetsRanges([&](const Exchange& exchange) {
    exchange.number == 0 ? serveUpTo(exchange, 1000) : exchange.serve(file, false);
  });
  CHECK(download(forgetsRanges.url()) == file);
}

TEST_CASE_FIXTURE(Downloading, "a seek past a stalled offset does not wait for the connection to seem dead") {
  const WebServer server([&](const Exchange& exchange) {
    if (exchange.start > 0) return exchange.serve(file);
    serveUpTo(exchange, 1000);
    exchange.server.stall();
  });
  // With these timeouts, the client gives up before it would reconnect.
  const auto stream = media::HttpClient({}, note, {1min, 10s, 9s}).get({server.url()});
  stream->seek(200000);
  CHECK(restOf(*stream) == Bytes(file.begin() + 200000, file.end()));
}

TEST_CASE_FIXTURE(Downloading, "a download that cannot go on fails, and never ends as if it were whole") {
  const auto failsWith = [&](const char* reason, const WebServer::Handler& later) {
    const WebServer server([&](const Exchange& exchange) {
      exchange.number == 0 ? void(exchange.send(exchange.begin(file, true, "ETag: \"1\"\r\n").first(1000)))
                           : later(exchange);
    });
    CHECK_THROWS_WITH(download(server.url(), {1min, 1min, 1min}), doctest::Contains(reason));
  };
  failsWith("returned 403", [](const Exchange& exchange) { exchange.reply("403 Forbidden"); });
  failsWith("has changed", [&](const Exchange& exchange) {
    exchange.send(exchange.begin(ByteView(file).first(2000), true, "ETag: \"1\"\r\n"));
  });
  failsWith("has changed",
            [&](const Exchange& exchange) { exchange.send(exchange.begin(file, true, "ETag: \"2\"\r\n")); });
  failsWith("wrong part", [&](Exchange exchange) {
    ++exchange.start;
    exchange.serve(file);
  });
  const WebServer noRanges([&](const Exchange& exchange) { serveUpTo(exchange, 1000, false); });
  CHECK_THROWS_WITH(download(noRanges.url()), doctest::Contains("hung up before the end"));
}

TEST_CASE_FIXTURE(Downloading, "neither a slow server nor a paused reader is a stall") {
  constexpr media::HttpTimeouts kTimeouts = {2s, 2s, 2s};
  const WebServer slow([&](const Exchange& exchange) {
    const ByteView body = exchange.begin(file, false);
    for (size_t at = 0; at < 50; ++at) {
      exchange.send(body.subspan(at, 1));
      exchange.server.stall(50ms);
    }
    exchange.send(body.subspan(50));
  });
  const Bytes large(32 * kMiB, 7);
  std::atomic<bool> isAllSent = false;
  const WebServer fast(
      [&](const Exchange& exchange) { isAllSent = exchange.send(exchange.begin(large, false)); });
  const auto paused = media::HttpClient({}, note, kTimeouts).get({fast.url()});
  CHECK(download(slow.url(), kTimeouts) == file);
  // The server is still blocked, so the paused reader buffered little.
  CHECK(!isAllSent);
  CHECK(restOf(*paused) == large);
  CHECK(notices.empty());
}

TEST_CASE_FIXTURE(Downloading, "short seeks share a request, and a long one makes its own") {
  file = randomBytes(24 * kMiB, 1);
  const WebServer server(file, true);
  media::Source source{media::Location(server.url())};
  const auto isRight = [&](size_t offset) {
    return std::ranges::equal(source.read(offset, 1000), ByteView(file).subspan(offset, 1000));
  };
  for (size_t offset = 0; offset < 4 * kMiB; offset += 200000)
    CHECK((isRight(offset + 200000) && isRight(offset)));
  CHECK(server.requests().size() == 1);
  CHECK((isRight(23 * kMiB) && isRight(5)));
  CHECK(server.requests().size() == 3);
  CHECK(source.read(file.size() - 1, 10).size() == 1);
  CHECK(source.read(file.size(), 10).empty());
}

TEST_CASE_FIXTURE(Downloading, "an interrupt ends a wait at once") {
  const WebServer server([&](const Exchange& exchange) {
    serveUpTo(exchange, 1000);
    exchange.server.stall();
  });
  media::Source source{media::Location(server.url())};
  const std::jthread interrupter([&] {
    std::this_thread::sleep_for(200ms);
    source.interrupt();
  });
  CHECK_THROWS_WITH(source.read(0, 2000), doctest::Contains(media::errorText(AVERROR_EXIT).c_str()));
}

TEST_CASE_FIXTURE(Downloading, "a password answers its own server's challenge, and goes nowhere else") {
  const WebServer other([](const Exchange& exchange) {
    exchange.reply("401 Unauthorized", "WWW-Authenticate: Basic realm=\"other\"\r\n");
  });
  const WebServer server([&](const Exchange& exchange) {
    // This is "me@home:p w" in base64.
    if (exchange.head.find("Authorization: Basic bWVAaG9tZTpwIHc=\r\n") == std::string::npos)
      return exchange.reply("401 Unauthorized", "WWW-Authenticate: Basic realm=\"test\"\r\n");
    if (exchange.path == "/away") return exchange.redirect(other.url());
    if (exchange.path == "/absolute") return exchange.redirect(exchange.server.url("/a/relative"));
    if (exchange.path == "/a/relative")
      return exchange.reply("307 Moved", "Location: ../my file?a=%2F\r\nSet-Cookie: seen=1; Path=/\r\n");
    const bool isRight =
        exchange.path == "/my%20file?a=%2F" && exchange.head.find("Cookie: seen=1") != std::string::npos;
    isRight ? exchange.serve(file) : exchange.reply("404 Not Found");
  });
  const std::string origin = fmt::format("http://me@home:p%20w@127.0.0.1:{}", server.port());
  CHECK(download(origin + "/absolute") == file);
  CHECK_THROWS_WITH(download(origin + "/away"), doctest::Contains("returned 401"));
  REQUIRE(other.requests().size() == 1);
  CHECK(other.requests()[0].find("Authorization") == std::string::npos);
}

TEST_CASE_FIXTURE(Downloading, "a redirect that never ends, or leads to a file, is refused") {
  const WebServer server([&](const Exchange& exchange) {
    exchange.redirect(exchange.path == "/loop" ? "/loop" : "file://" + path("key").native());
  });
  CHECK_THROWS_WITH(download(server.url("/loop")), doctest::Contains("redirected more than"));
  CHECK_THROWS_WITH(download(server.url("/file")), doctest::Contains("from http to file is refused"));
}

TEST_SUITE_END();

}  // namespace pxc::test
