// A signal finishes a recording, and still discards anything else.
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "base/file.h"
#include "tests/media/sources.h"
#include "tests/media/warnings.h"

namespace pxc::test {
namespace {

struct Recording : Sources {
  // pack notes its process id in "pid". The shell outlives a signal to its group.
  std::unique_ptr<Process> record(const std::string& before, const std::string& arguments) const {
    must("rm -f pid sealed");
    return start(
        fmt::format("trap : INT; {} bash -c 'echo $$ >pid.new; mv pid.new pid; exec pixelcrypt pack {} -o "
                    "sealed --key key'",
                    before, arguments));
  }

  pid_t packId() const {
    REQUIRE(eventually([&] { return has("pid"); }));
    const Bytes text = read("pid");
    return std::stoi(std::string(text.begin(), text.end()));
  }

  void waitUntilItCatchesSignals() const {
    const std::string process = fmt::format("/proc/{}/", packId());
    REQUIRE(eventually([&] {
      std::ifstream status(process + "status");
      bool isPack = false;
      for (std::string line; std::getline(status, line);) {
        isPack = isPack || line == "Name:\tpixelcrypt";
        if (line.starts_with("SigCgt:"))
          return isPack && (std::stoull(line.substr(7), nullptr, 16) >> (SIGTERM - 1) & 1) != 0;
      }
      return false;
    }));
  }

  // Sends that much of a file, and then stalls. "sent" appears once all but a pipe's capacity has been read.
  static std::string stalling(const std::string& name, size_t size) {
    return fmt::format("rm -f fifo sent; mkfifo fifo; (head -c {} {}; touch sent; exec sleep 100) >fifo &",
                       size, name);
  }

  // Also checks that FFmpeg decodes the unpacked file without complaint.
  std::vector<std::string> finishedPictures(const Outcome& outcome) const {
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_MESSAGE(!warnsOfFault(outcome), outcome.output);
    must("pixelcrypt unpack sealed -o clear.mkv --key key --force");
    CHECK(must("ffmpeg -v error -xerror -i clear.mkv -f null -").output == "");
    return checksumsOf("clear.mkv");
  }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/recording");

TEST_CASE_FIXTURE(Recording,
                  "Ctrl-C on a pipeline finishes the file, with what the writer sends as it ends") {
  make("-c:a aac -f matroska - >a.mkv");
  // The writer takes the signal as FFmpeg does: it flushes, and ends.
  const auto pipeline = record(
      "(trap 'tail -c +20001 a.mkv; exit' INT; head -c 20000 a.mkv; touch sent; while :; do sleep 0.01; "
      "done) |",
      "- --codec copy");
  waitUntilItCatchesSignals();
  REQUIRE(eventually([&] { return has("sent"); }));
  kill(-pipeline->id(), SIGINT);
  CHECK(finishedPictures(pipeline->wait()) == checksumsOf("a.mkv"));
}

TEST_CASE_FIXTURE(Recording, "a writer that has stalled in mid-packet, or that goes on, is stopped") {
  for (const auto& [name, signal] : {std::pair{"a.mkv", SIGINT}, {"a.ts", SIGTERM}, {"a.flv", SIGHUP}}) {
    const std::string shownName = name;
    INFO(shownName);
    make(fmt::format("-c:v libx264 -c:a aac {}", name));
    const auto stalled = record(stalling(name, read(name).size() / 2), "fifo --codec copy");
    REQUIRE(eventually([&] { return has("sent"); }));
    waitUntilItCatchesSignals();
    const pid_t group = stalled->id();
    kill(packId(), signal);
    const Outcome outcome = stalled->wait();
    kill(-group, SIGTERM);
    const std::vector<std::string> pictures = finishedPictures(outcome);
    CHECK(pictures.size() > 25);
    CHECK(isSubsequence(pictures, checksumsOf(name)));
  }

  const auto endless = record("while cat a.ts; do touch looped; sleep 0.2; done |", "-");
  REQUIRE(eventually([&] { return has("looped"); }));
  waitUntilItCatchesSignals();
  kill(packId(), SIGINT);
  CHECK(finishedPictures(endless->wait()).size() >= 25);
}

TEST_CASE_FIXTURE(Recording, "a live stream from a server is finished too") {
  must("ffmpeg -v error -i media/three-seconds.mp4 -c copy a.ts");
  const File listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(listener.descriptor(), 1) == 0);
  REQUIRE(getsockname(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  const auto process =
      record("", fmt::format("http://127.0.0.1:{}/live --codec copy", ntohs(address.sin_port)));
  pollfd waiting = {listener.descriptor(), POLLIN, 0};
  REQUIRE(poll(&waiting, 1, 60000) == 1);
  // The server sends no Content-Length, and keeps the connection open.
  File connection(accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a connection");
  Bytes reply = read("a.ts");
  const ByteView header = viewOf("HTTP/1.1 200 OK\r\n\r\n");
  reply.insert(reply.begin(), header.begin(), header.end());
  connection.write(reply);
  waitUntilItCatchesSignals();
  kill(packId(), SIGINT);
  const std::vector<std::string> pictures = finishedPictures(process->wait());
  CHECK((!pictures.empty() && isSubsequence(pictures, checksumsOf("a.ts"))));
}

TEST_CASE_FIXTURE(Recording, "a second Ctrl-C leaves nothing, and so does the first on an ordinary file") {
  make("-c:v libx264 -c:a aac a.ts");
  const auto stalled = record(stalling("a.ts", 30000), "fifo");
  REQUIRE(eventually([&] { return has("sent"); }));
  waitUntilItCatchesSignals();
  const pid_t group = stalled->id();
  kill(packId(), SIGINT);
  REQUIRE(eventually([&] { return stalled->output().find("finishing the recording") != std::string::npos; }));
  // pack is stopped, so that it cannot finish while the window for a repeated signal passes.
  kill(packId(), SIGSTOP);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  kill(packId(), SIGINT);
  kill(packId(), SIGCONT);
  CHECK(stalled->wait().status == 128 + SIGINT);
  kill(-group, SIGTERM);
  CHECK(!has("sealed"));

  must("for i in $(seq 400); do echo a.ts; done | xargs cat >long.ts");
  for (const char* input : {"long.ts", "- <long.ts"}) {
    const auto process = record("", input);
    const std::string writes = fmt::format("/proc/{}/io", packId());
    REQUIRE(eventually([&] {
      std::ifstream counts(writes);
      std::string name;
      uint64_t count = 0;
      while (counts >> name >> count && name != "wchar:") continue;
      return count > 100000;
    }));
    kill(packId(), SIGINT);
    CHECK(process->wait().status == 128 + SIGINT);
    CHECK(!has("sealed"));
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
