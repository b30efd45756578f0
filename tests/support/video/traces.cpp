#include "tests/support/video/traces.h"

extern "C" {
#include <libavcodec/bsf.h>
}

#include <sstream>

#include "tests/support/devices.h"

namespace pxc::test {

std::string logOf(const std::function<void()>& action) {
  static std::string log;
  log.clear();
  av_log_set_callback([](void* /*context*/, int /*level*/, const char* format, va_list arguments) {
    std::array<char, 256> line{};
    if (std::vsnprintf(line.data(), line.size(), format, arguments) > 0) log += line.data();
  });
  action();
  av_log_set_callback(av_log_default_callback);
  return log;
}

std::vector<Trace> tracesOf(const reference::CodedClip& clip) {
  std::istringstream lines(logOf([&] {
    AVBSFContext* made = nullptr;
    REQUIRE(av_bsf_alloc(av_bsf_get_by_name("trace_headers"), &made) == 0);
    const media::AvOwned<AVBSFContext, av_bsf_free> filter(made);
    filter->par_in->codec_id = avcodec_descriptor_get_by_name(std::string(clip.codec->name).c_str())->id;
    media::setExtradata(*filter->par_in, clip.config);
    REQUIRE(av_bsf_init(filter.get()) == 0);
    for (const reference::CodedSample& sample : clip.samples) {
      const media::Packet packet = media::packetOf(sample.bytes);
      REQUIRE(av_bsf_send_packet(filter.get(), packet.get()) == 0);
      REQUIRE(av_bsf_receive_packet(filter.get(), packet.get()) == 0);
    }
  }));
  std::vector<Trace> traces;
  for (std::string line; std::getline(lines, line);) {
    int64_t position = 0;
    int64_t value = 0;
    std::string name;
    std::string ignored;
    if (!(std::istringstream(line) >> position >> name >> ignored >> ignored >> value)) continue;
    if (name == "forbidden_zero_bit") traces.emplace_back();
    traces.back()[name.substr(0, name.find('['))].push_back(value);
  }
  return traces;
}

void checkFields(Trace& trace, std::initializer_list<std::pair<std::string, int64_t>> fields) {
  for (const auto& field : fields)
    CHECK_MESSAGE((trace[field.first].empty() ? 0 : trace[field.first][0]) == field.second, field.first);
}

std::vector<Bytes> allNalUnitsOf(const reference::CodedClip& clip) {
  std::vector<Bytes> nalUnits = clip.codec->parseConfig(clip.config).parameterSets;
  for (const reference::CodedSample& sample : clip.samples) {
    for (const ByteView nalUnit : nalUnitsIn(sample.bytes, 4))
      nalUnits.emplace_back(nalUnit.begin(), nalUnit.end());
  }
  return nalUnits;
}

}  // namespace pxc::test
