#include "tests/support/video/streams.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <iterator>
#include <sstream>

namespace pxc::test {

Streams::Streams() {
  need({"ffmpeg", "packager"});
  must(
      fmt::format("ln -s '{}' encrypted && cat key encrypted/test.key >keys && echo {}:{} | tee other >>keys",
                  absolute(dataFile("encrypted")).native(), kOtherKeyId, kOtherKey));
}

void Streams::encode(const std::string& name, Size size, double seconds, const std::string& options) const {
  must(
      fmt::format("ffmpeg -v error -y -f lavfi -i testsrc2=s={}x{}:r=10:d={},noise=alls=20:allf=t -pix_fmt "
                  "yuv420p -g 5 -keyint_min 5 "
                  "-sc_threshold 0 -preset veryfast -x265-params log-level=none:scenecut=0:open-gop=0 {} {}",
                  size.width, size.height, seconds, options, name));
}

void Streams::encodeTone(const std::string& name, double seconds, const std::string& options) const {
  must(
      fmt::format("ffmpeg -v error -y -f lavfi -i sine=r=48000:d={} -b:a 24k {} {}", seconds, options, name));
}

void Streams::package(const std::string& arguments) const {
  must(
      fmt::format("packager --quiet --enable_raw_key_encryption --keys "
                  "label=:key_id={}:key={},label=OTHER:key_id={}:key={} "
                  "--clear_lead 0 --segment_duration 0.5 {}",
                  kKeyId, kKey, kOtherKeyId, kOtherKey, arguments));
}

void Streams::makeLadder(double seconds, const std::string& codec) const {
  encode("high.mp4", {320, 180}, seconds, codec + " -b:v 600k -maxrate 600k -bufsize 300k");
  encode("low.mp4", {256, 144}, seconds, codec + " -b:v 60k -maxrate 60k -bufsize 30k");
  encodeTone("tone.mp4", seconds);
  std::string streams;
  for (const char* name : {"high", "low", "tone"})
    streams += fmt::format(
        "'in={0}.mp4,stream=0,init_segment=ladder/{0}.mp4,segment_template=ladder/"
        "{0}-$Number$.m4s,playlist_name={0}.m3u8' ",
        name);
  package(streams +
          "--protection_scheme cbcs --generate_static_live_mpd --mpd_output ladder/stream.mpd "
          "--hls_master_playlist_output ladder/master.m3u8");
}

std::string Streams::picturesOf(const std::string& file) const {
  const std::string lines =
      must(fmt::format("ffmpeg -v error -i {} -map 0:V:0 -fps_mode passthrough -enc_time_base 1/1000 "
                       "-noautoscale -f framemd5 - | grep -v '^#' | cut -d, -f 5,6",
                       file))
          .output;
  REQUIRE(!lines.empty());
  return lines;
}

std::string Streams::packetsOf(const std::string& file, const std::string& streams) const {
  const std::string lines =
      must(
          fmt::format("ffmpeg -v error -i {} -map 0:{} -c copy -f framemd5 - | grep -v '^#' | cut -d, -f 5,6",
                      file, streams))
          .output;
  REQUIRE(!lines.empty());
  return lines;
}

std::vector<int64_t> Streams::timesOf(const std::string& file) const {
  std::istringstream lines(
      must(fmt::format(
               "ffprobe -v error -select_streams V:0 -show_entries frame=pts_time -of default=nw=1:nk=1 {}",
               file))
          .output);
  const std::vector<double> seconds(std::istream_iterator<double>(lines), {});
  std::vector<int64_t> times;
  for (const double time : seconds) times.push_back(std::llround(1000 * (time - seconds[0])));
  return times;
}

void serveSlowly(const Exchange& exchange, ByteView file, size_t rate) {
  for (ByteView rest = exchange.begin(file); !rest.empty();) {
    const size_t count = std::min(rest.size(), rate / 20);
    exchange.server.stall(std::chrono::milliseconds(1000 * count / rate));
    if (!exchange.send(rest.first(count))) return;
    rest = rest.subspan(count);
  }
}

StreamServer::StreamServer(const Sandbox& sandbox) : port_(SilentPort(false).port()) {
  sandbox.need({"nginx"});
  std::string temporaries;
  for (const char* use : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
    temporaries += fmt::format("{}_temp_path nginx-temporary; ", use);
  sandbox.write("nginx.conf",
                viewOf(fmt::format(R"({} daemon off; pid nginx.pid; error_log stderr notice; events {{}}
http {{
  access_log access.log; {}
  server {{
    listen 127.0.0.1:{};
    root .;
    if (-f $document_root/slow) {{ set $limit_rate 12k; }}
    if (-f $document_root/down) {{ return 444; }}
  }}
}})",
                                   geteuid() == 0 ? "user root;" : "", temporaries, port_)));
  master_ = sandbox.start("exec nginx -e stderr -p $PWD -c $PWD/nginx.conf");
  REQUIRE_MESSAGE(
      eventually([&] { return master_->output().find("start worker process ") != std::string::npos; }),
      master_->output());
}

void StreamServer::killWorker() const {
  const std::string log = master_->output();
  const std::string_view mark = "start worker process ";
  REQUIRE(kill(std::stoi(log.substr(log.rfind(mark) + mark.size())), SIGKILL) == 0);
}

}  // namespace pxc::test
