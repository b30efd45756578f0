// The desktop's audio, through a sound server of the test's own with null sinks.
#include <complex>
#include <cstring>
#include <fstream>
#include <numbers>
#include <thread>

#include "apps/pixelcrypt-remote/audio/opus.h"
#include "tests/apps/pixelcrypt-remote/display_probe.h"
#include "tests/apps/pixelcrypt-remote/remote.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;
using remote::Clock;
using remote::RecordKind;

constexpr int kMicrophonePitch = 1500;

// Returns the amplitude of one pitch in one channel, as the median over packets, which a gap does not spoil.
double levelOf(const std::vector<float>& samples, int channel, int pitch) {
  std::vector<double> levels;
  for (size_t start = 0; start + remote::kSamplesPerPacket <= samples.size();
       start += remote::kSamplesPerPacket) {
    std::complex<double> sum;
    for (size_t at = channel; at < remote::kSamplesPerPacket; at += 2)
      sum += double{samples[start + at]} *
             std::polar(1.0, std::numbers::pi * pitch * static_cast<double>(at) / remote::kAudioRate);
    levels.push_back(4 * std::abs(sum) / remote::kSamplesPerPacket);
  }
  std::ranges::sort(levels);
  return levels.empty() ? 0 : levels[levels.size() / 2];
}

struct WithAudio : Shared {
  WithAudio() : Shared({320, 200}) {
    need({"pactl", "ffplay"});
    pulse = fmt::format("export SDL_AUDIODRIVER=pulseaudio PULSE_SERVER='unix:{0}/pulse/native' HOME='{0}'; ",
                        path(".").native());
    display += pulse;
    startPulse();
    serve("--audio");
  }

  void startPulse() {
    const std::string environment = pulse + "export XDG_RUNTIME_DIR=$PWD; ";
    if (secure_getenv("PIXELCRYPT_TEST_PIPEWIRE") != nullptr) {
      need({"dbus-run-session", "pipewire-pulse", "wireplumber"});
      daemon = start(environment +
                     "exec dbus-run-session -- bash -c 'pipewire & until pw-cli info 0; do sleep 0.1; done; "
                     "wireplumber & pipewire-pulse'");
    } else {
      need({"pulseaudio"});
      daemon = start(environment +
                     "DBUS_SESSION_BUS_ADDRESS=disabled: exec pulseaudio -n --exit-idle-time=-1 "
                     "--use-pid-file=no --disable-shm -L 'module-native-protocol-unix auth-anonymous=1'");
    }
    REQUIRE(eventually([&] { return run(pulse + "pactl info").status == 0; }));
    must(pulse +
         "for sink in desk home room; do pactl load-module module-null-sink sink_name=$sink rate=48000 "
         "norewinds=1; done; "
         "pactl load-module module-remap-source source_name=microphone master=room.monitor");
    REQUIRE(eventually([&] {
      return run(pulse +
                 "pactl set-default-sink desk && pactl set-default-source microphone && pactl "
                 "get-default-sink")
          .says("desk");
    }));
    speech = playTone("room", kMicrophonePitch);
  }

  // The left channel has the pitch at half of full scale, and the right has twice the pitch at a quarter.
  std::unique_ptr<Process> playTone(const char* sink, int pitch) const {
    return start(
        fmt::format("{0}ffmpeg -v error -f lavfi -i 'aevalsrc=sin({1}*2*PI*t)/2|sin({1}*4*PI*t)/4:s=48000' "
                    "-f f32le - | pacat -d {2} --format=float32le --rate=48000 --latency-msec=100",
                    pulse, pitch, sink));
  }

  static std::vector<float> hear(ManualLink& link) {
    remote::AudioDecoder decoder;
    std::vector<float> samples;
    for (int count = 0; count < 30; ++count) {
      const std::optional<Bytes> packet = link.await(RecordKind::Audio, 500ms);
      if (!packet) break;
      CHECK(packet->size() == 160);
      std::ranges::copy(decoder.decode(*packet), std::back_inserter(samples));
    }
    CHECK(levelOf(samples, 0, kMicrophonePitch) < 0.02);
    return samples;
  }

  static bool isTone(const std::vector<float>& samples, int pitch) {
    return std::abs(levelOf(samples, 0, pitch) - 0.5) < 0.05 &&
           std::abs(levelOf(samples, 1, 2 * pitch) - 0.25) < 0.05 && levelOf(samples, 1, pitch) < 0.05;
  }
  static bool comesToHear(ManualLink& link, int pitch) {
    return eventually([&] { return isTone(hear(link), pitch); });
  }
  bool isRecording() const { return must(pulse + "pactl list source-outputs").says("Remote desktop"); }

  std::string pulse;
  std::unique_ptr<Process> daemon;
  std::unique_ptr<Process> speech;
};

// Follows what a sink plays, as it plays it.
class SinkMeter {
 public:
  SinkMeter(const WithAudio& shared, const std::string& sink) {
    shared.write(sink, {});
    file_.open(shared.path(sink), std::ios::binary);
    recorder_ = shared.start(fmt::format(
        "{0}exec parec -d {1}.monitor --format=u8 --channels=1 --rate=48000 --latency-msec=5 >{1}",
        shared.pulse, sink));
  }

  bool isLoud() {
    const Bytes samples(std::istreambuf_iterator<char>(file_), {});
    if (samples.size() >= 48) isLoud_ = std::ranges::max(samples) > 150;
    return isLoud_;
  }

 private:
  std::ifstream file_;
  std::unique_ptr<Process> recorder_;
  bool isLoud_ = false;
};

// Measures by how much each beep follows its flash.
struct Lags {
  void note(bool isBright, bool isLoud) {
    const Clock::time_point now = Clock::now();
    if (isBright && now > flashAt + 700ms) flashAt = now;
    if (isLoud && now > beepAt + 700ms) beepAt = now;
    if (std::chrono::abs(beepAt - flashAt) < 450ms && flashAt != std::exchange(countedAt, flashAt))
      all.push_back(beepAt - flashAt);
  }

  int64_t median() {
    REQUIRE(all.size() >= 3);
    std::ranges::sort(all);
    return all[all.size() / 2] / 1ms;
  }

  Clock::time_point flashAt;
  Clock::time_point beepAt = flashAt + 1s;
  Clock::time_point countedAt;
  std::vector<Clock::duration> all;
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/audio");

TEST_CASE_FIXTURE(WithAudio, "audio goes only to a viewer that asks, and stops in silence") {
  auto tone = playTone("desk", 400);
  ManualLink deaf(address);
  CHECK(remote::featuresIn({RecordKind::Features, deaf.await(RecordKind::Features).value()}).audio);
  CHECK(!isRecording());
  {
    ManualLink link(address);
    link.send(remote::recordOf(remote::Features{.audio = true}));
    CHECK(comesToHear(link, 400));
    CHECK(!deaf.await(RecordKind::Audio, 100ms));
    tone.reset();
    CHECK(eventually([&] { return hear(link).empty(); }));
  }
  CHECK(eventually([&] { return !isRecording(); }));

  tone = playTone("desk", 400);
  serve();
  ManualLink unoffered(address);
  unoffered.send(remote::recordOf(remote::Features{.audio = true}));
  CHECK(!unoffered.await(RecordKind::Audio, 1s));
}

TEST_CASE_FIXTURE(
    WithAudio,
    "it follows the default sink and a restart of the sound server, and never takes the microphone") {
  ManualLink link(address);
  link.send(remote::recordOf(remote::Features{.audio = true}));
  const std::string headphones =
      must(pulse + "pactl load-module module-null-sink sink_name=headphones").output;
  auto tone = playTone("headphones", 600);
  must(pulse + "pactl set-default-sink headphones");
  CHECK(comesToHear(link, 600));
  tone.reset();
  must(pulse + "pactl unload-module " + headphones);
  CHECK(eventually([&] { return hear(link).empty(); }));

  daemon.reset();
  CHECK(says(*remoteServer, "the sound server has gone"));
  const Outcome refusal =
      run(display + "pixelcrypt-remote serve --display $DISPLAY --key key --listen 127.0.0.1:0 --audio");
  CHECK((refusal.status == 1 && refusal.says("PulseAudio or PipeWire")));
  startPulse();
  tone = playTone("desk", 400);
  CHECK(comesToHear(link, 400));
}

TEST_CASE_FIXTURE(WithAudio, "the viewer plays it, unless it is told not to or has no device") {
  const Desktop home({320, 200});
  const auto tone = playTone("desk", 400);
  const auto view = [&](const char* settings, const char* options) {
    return home.start(fmt::format("{}{} exec pixelcrypt-remote view {} --key key {}", home.display, settings,
                                  address, options));
  };
  auto viewer = view("SDL_AUDIODRIVER=missing", "");
  CHECK(says(*viewer, "there is no audio device"));
  viewer = view("", "--no-audio");
  CHECK(home.titleSays(address));
  CHECK((!isRecording() && !home.has("heard")));
  viewer = view("", "");
  CHECK(eventually([&] {
    const Bytes heard = home.has("heard") ? home.read("heard") : Bytes();
    std::vector<float> latest(30 * remote::kSamplesPerPacket);
    const size_t size = latest.size() * sizeof(float);
    if (heard.size() >= size) std::memcpy(latest.data(), &heard[(heard.size() - size) / 8 * 8], size);
    return isTone(latest, 400);
  }));
}

TEST_CASE_FIXTURE(WithAudio, "the viewer plays again after its own sound server has restarted") {
  WithAudio home;
  const auto tone = playTone("desk", 400);
  // SDL leaks a few of libpulse's objects when its server goes.
  const auto viewer = home.start(fmt::format(
      "{}LSAN_OPTIONS=detect_leaks=0 exec pixelcrypt-remote view {} --key key", home.display, address));
  const auto isHeard = [&] {
    SinkMeter meter(home, "desk");
    return eventually([&] { return meter.isLoud(); });
  };
  CHECK(isHeard());
  home.daemon.reset();
  CHECK(says(*viewer, "the audio device has gone"));
  home.startPulse();
  CHECK(isHeard());
}

TEST_CASE("a malformed packet ends the viewer with its cause") {
  const Desktop home({320, 200});
  const File listener = remote::listenOn(remote::resolve("127.0.0.1:0"));
  const auto viewer = home.start(home.display + "exec pixelcrypt-remote view --key key " +
                                 remote::addressOf(listener).name());
  ManualLink link(listener);
  link.send(remote::recordOf(remote::Features{.audio = true}));
  link.send({RecordKind::Audio, Bytes(remote::kMaxAudioPacket + 1)});
  const Outcome outcome = viewer->wait();
  CHECK((outcome.status != 0 && outcome.says("not an Opus packet")));
}

// The bounds are those at which ITU-R BT.1359 finds that people notice.
TEST_CASE_FIXTURE(WithAudio, "a beep stays in step with its flash" *
                                 doctest::test_suite("apps/pixelcrypt-remote/audio:sync")) {
  const Desktop home({320, 200});
  must(
      "ffmpeg -v error -f lavfi -i \"color=s=320x200:r=25,format=gray,geq='255*lt(mod(T,1),0.2)'\" -f lavfi "
      "-i \"aevalsrc='sin(6000*t)/2*lt(mod(t,1),0.2)':s=48000\" -t 90 -c:v ffv1 -c:a flac clip.mkv");
  const auto viewer = home.start(fmt::format("{}{}PULSE_SINK=home exec pixelcrypt-remote view {} --key key",
                                             home.display, pulse, address));
  SinkMeter spoken(*this, "desk");
  SinkMeter heard(*this, "home");
  const DisplayProbe there(*this);
  const DisplayProbe here(home);
  const auto player = start(display + "exec ffplay -v error -noborder -left 0 -top 0 clip.mkv");
  REQUIRE(eventually([&] { return here.greenAt(50, 50) > 128; }));

  Lags source;
  Lags result;
  for (const Clock::time_point end = Clock::now() + 9s; Clock::now() < end;
       std::this_thread::sleep_for(2ms)) {
    source.note(there.greenAt(50, 50) > 128, spoken.isLoud());
    result.note(here.greenAt(50, 50) > 128, heard.isLoud());
  }
  const int64_t added = result.median() - source.median();
  fmt::print("audio follows the picture by {} ms more than on the server\n", added);
  CHECK((added > -45 && added < 125));
}

TEST_SUITE_END();

}  // namespace pxc::test
