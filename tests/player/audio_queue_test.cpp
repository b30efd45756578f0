// Audio, from a sealed packet to the device's buffer.
#include <cmath>

#include "media/source_streams.h"
#include "player/audio/audio_queue.h"
#include "tests/support/devices.h"

namespace pxc::test {

TEST_SUITE_BEGIN("player/audio_queue");

TEST_CASE("audio plays at its own time: late samples are dropped, and gaps are silent") {
  player::AudioQueue queue({10, 1});
  queue.add({-200000, {1, 2, 3, 4}});
  queue.add({210000, {5}});
  queue.add({500000, {6, 7}});
  CHECK(queue.queuedAhead() == 700000);
  std::vector<float> heard(8, 9);
  queue.play(heard);
  CHECK(heard == std::vector<float>{3, 4, 5, 0, 0, 6, 7, 0});
  CHECK(queue.playhead() == 800000);
  CHECK(queue.queuedAhead() == 0);
}

TEST_CASE("audio that is taken comes in runs without gaps, each with its time") {
  player::AudioQueue queue({10, 1});
  queue.add({100000, {1, 2}});
  queue.add({310000, {3}});
  queue.add({900000, {4}});
  std::vector<float> taken(8);
  for (const auto& [time, samples] :
       {std::pair{100000, std::vector<float>{1, 2, 3}}, {900000, {4}}, {1000000, {}}}) {
    const player::AudioQueue::Part part = queue.take(taken);
    CHECK(part.time == time);
    CHECK(std::ranges::equal(std::span(taken).first(part.frames), samples));
  }
}

TEST_CASE("5.1 is mixed down to stereo that neither clips nor loses time") {
  media::SourceStreams streams{media::Location(dataFile("media/surround.mp4"))};
  const std::vector<media::TrackInfo> tracks = streams.otherTracks();
  media::AudioDecoder decoder(tracks.at(0), {48000, 2});
  std::optional<int64_t> expectedTime;
  std::array<float, 2> peaks{};
  while (const media::Packet packet = streams.next(false)) {
    for (const media::AudioChunk& chunk : decoder.decode(*packet)) {
      if (expectedTime) CHECK(std::abs(chunk.microseconds - *expectedTime) < 500);
      expectedTime = chunk.microseconds + std::ssize(chunk.samples) * 1000000 / 96000;
      for (size_t i = 0; i < chunk.samples.size(); ++i)
        peaks[i % 2] = std::max(peaks[i % 2], std::abs(chunk.samples[i]));
    }
  }
  CHECK(std::abs(expectedTime.value() - 2000000) < 30000);
  for (const float peak : peaks) CHECK((peak > 0.01 && peak <= 1));
}

TEST_SUITE_END();

}  // namespace pxc::test
