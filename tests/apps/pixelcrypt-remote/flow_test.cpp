// The pacer and the jitter buffer, on a clock of the test's own.
#include <random>

#include "apps/pixelcrypt-remote/audio/jitter_buffer.h"
#include "apps/pixelcrypt-remote/server/pacer.h"
#include "tests/fuzz/message_harness.h"
#include "tests/support/devices.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;
using remote::Clock;
using remote::JitterBuffer;
using remote::kSamplesPerMillisecond;
using remote::kSamplesPerPacket;

// A sender that always has a frame of up to 200 kB, on a link with an endless queue.
struct Simulation {
  struct Result {
    Clock::duration worstQueue{};
    double load = 0;
    int frames = 0;
  };

  Result run(double bytesPerSecond, Clock::duration roundTrip, Clock::duration length) {
    Result result;
    for (const Clock::time_point end = now + length; now < end; now += 1ms) {
      for (; !acknowledgements.empty() && acknowledgements.front().first <= now; acknowledgements.pop_front())
        pacer.noteDone(acknowledgements.front().second, now);
      const auto bytes = static_cast<uint32_t>(std::min<uint64_t>(pacer.budget(now), 200000));
      if (bytes == 0) continue;
      const auto microseconds = static_cast<uint32_t>(1e6 * bytes / bytesPerSecond);
      busyUntil = std::max(busyUntil, now) + 1us * microseconds;
      acknowledgements.push_back({busyUntil + roundTrip, {{bytes, microseconds}}});
      pacer.noteMessage(bytes, false, now);
      result = {std::max(result.worstQueue, busyUntil - now),
                result.load + 1.0 * microseconds / static_cast<double>(length / 1us), result.frames + 1};
    }
    return result;
  }

  remote::Pacer pacer;
  Clock::time_point now;
  Clock::time_point busyUntil;
  std::deque<std::pair<Clock::time_point, remote::Receipt>> acknowledgements;
};

// Each sample holds the millisecond at which it was made, so a sample that is played tells its delay.
struct Listening {
  struct Result {
    int gaps = 0;
    int worstDelay = 0;
  };

  Result run(int seconds, const std::function<int(int)>& delayAt, double speed = 1) {
    Result result;
    for (const int end = now + 1000 * seconds; now < end; ++now) {
      for (; made + delayAt(static_cast<int>(made)) <= now; made += 10 / speed)
        buffer.push(std::vector(kSamplesPerPacket, static_cast<float>(made)));
      if (now % 10 != 0) continue;
      std::vector<float> played(kSamplesPerPacket);
      buffer.pull(played);
      result.gaps += played.back() == 0 ? 1 : 0;
      if (played.back() != 0)
        result.worstDelay = std::max(result.worstDelay, now - static_cast<int>(played.back()));
    }
    return result;
  }

  JitterBuffer buffer;
  int now = 1;
  double made = 1;
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/flow");

TEST_CASE_FIXTURE(Simulation,
                  "frames fill most of a link and queue for one frame's time, as its rate falls and rises") {
  for (const double rate : {1.25e6, 0.25e6, 5e6}) {
    run(rate, 40ms, 3s);
    const Result result = run(rate, 40ms, 5s);
    CHECK(result.worstQueue <= remote::Pacer::kFrameTime + 1ms);
    CHECK((result.load > 0.8 && result.load < 0.95));
  }
}

TEST_CASE_FIXTURE(Simulation, "a link that becomes long keeps its frame rate, whether it is slow or fast") {
  for (const double rate : {1.25e6, 1e12}) {
    run(rate, 1ms, 3s);
    run(rate, 200ms, 5s);
    CHECK(run(rate, 200ms, 2s).frames >= 60);
  }
}

TEST_CASE_FIXTURE(Simulation, "audio alone holds no frame back, however slow the link once was") {
  pacer.noteMessage(6000, false, now);
  pacer.noteDone(remote::Receipt{{6000, 1000000}}, now += 1s);
  for (int packet = 0; packet < 100; ++packet) pacer.noteAudio(160, now += 10ms);
  CHECK(pacer.budget(now) > 0);
}

TEST_CASE_FIXTURE(Simulation,
                  "a viewer that never waits for the link gets the full quality, three frames at a time") {
  pacer.noteMessage(100000, false, now);
  pacer.noteDone(remote::Receipt{.heldMicroseconds = 200000}, now += 205ms);
  for (int count = 0; count < 3; ++count) {
    CHECK(pacer.budget(now) == UINT64_MAX);
    pacer.noteMessage(100000, false, now);
  }
  CHECK((pacer.budget(now + 1h) == 0 && pacer.hasRoomForSmall() && pacer.isStalled(now + 2s)));
}

TEST_CASE_FIXTURE(Simulation, "false times hold a viewer up for a second at most") {
  for (int count = 0; count < 3; ++count) pacer.noteMessage(100000, true, now);
  pacer.noteDone(remote::Receipt{{3000, UINT32_MAX}}, now);
  pacer.noteMessage(remote::kMaxToViewer, true, now);
  CHECK((pacer.budget(now) == 0 && pacer.budget(now + 1s) > 0));
}

TEST_CASE_FIXTURE(Listening, "audio rides out steady jitter, and catches up after a stall") {
  const auto bursts = [](int time) { return 60 - time % 60; };
  run(2, bursts);
  const Result steady = run(30, bursts);
  CHECK((steady.gaps == 0 && steady.worstDelay <= 110));

  const auto slowFrames = [](int time) { return 400 - time % 400; };
  run(2, slowFrames);
  CHECK(run(30, slowFrames).gaps == 0);

  const int stallEnd = now + 2000;
  run(2, [&](int time) { return std::max(stallEnd - time, 0); });
  const auto none = [](int) { return 0; };
  CHECK(run(5, none).worstDelay <= JitterBuffer::kMaxLevel / kSamplesPerMillisecond + 10);
  CHECK(run(5, none).worstDelay <= 50);
}

TEST_CASE("audio does not drift when the two clocks differ") {
  for (const double speed : {0.999, 1.001}) {
    const Listening::Result result = Listening().run(
        300, [](int) { return 0; }, speed);
    CHECK((result.worstDelay <= 60 && result.gaps < 60));
  }
}

TEST_CASE("random and damaged bodies of each kind of record are taken or refused cleanly") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  const Bytes packet = remote::AudioEncoder().encode(std::vector(kSamplesPerPacket, 0.5F));
  for (uint32_t seed = 0; seed < 3000; ++seed) {
    Bytes body = seed % 2 == 0 ? randomBytes(random() % 70, seed) : packet;
    if (!body.empty()) body[random() % body.size()] ^= static_cast<uint8_t>(1 << random() % 8);
    Bytes stream;
    remote::appendRecord(stream, static_cast<remote::RecordKind>(seed / 2 % 18), body);
    CHECK_NOTHROW(fuzzMessages(stream));
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
