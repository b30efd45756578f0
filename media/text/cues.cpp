#include "media/text/cues.h"

#include "media/contents.h"
#include "media/input_kind.h"
#include "media/mp4/boxes.h"
#include "media/text/lines.h"

namespace pxc::media {
namespace {

// The hours are optional.
int64_t webVttTime(std::string_view text) {
  std::optional<int64_t> time = 0;
  for (int left = 3; time && !text.empty(); --left) {
    const std::optional<int64_t> field = microsecondsIn(takeUntil(text, ':'));
    time = field && left > 0 && *time < kMaxTextTime / 60 ? std::optional(*time * 60 + *field) : std::nullopt;
  }
  if (!time) fail(PXC_ERROR_FORMAT, "a WebVTT time is malformed");
  return *time;
}

int64_t shiftIn(std::string_view timestampMap) {
  int64_t shift = 0;
  for (int left = 2; left > 0; --left) {
    std::string_view value = takeUntil(timestampMap, ',');
    const std::string_view name = trimmed(takeUntil(value, ':'));
    if (name == "LOCAL") shift -= webVttTime(value);
    if (name == "MPEGTS") shift += microsecondsIn(value, 1e6 / 90000).value_or(0);
  }
  return shift;
}

// Cues that share a sample are shown together.
std::vector<TextCue> cuesInBoxes(ByteView sample, int64_t start, int64_t end) {
  TextCue cue{start, end, ""};
  for (const mp4::Box& box : mp4::boxesIn(sample)) {
    if (box.type != "vttc") continue;
    if (cue.text.empty()) cue.settings = textOf(mp4::findBox(box.body, "sttg").value_or(ByteView()));
    if (!cue.text.empty()) cue.text += '\n';
    cue.text += trimmed(textOf(mp4::findBox(box.body, "payl").value_or(ByteView())));
  }
  return cue.text.empty() ? std::vector<TextCue>{} : std::vector{cue};
}

}  // namespace

Packet TextCue::packet(AVRational timeBase) const {
  Packet made = packetOf(viewOf(text));
  made->pts = made->dts = toTicks(start, timeBase);
  made->duration = toTicks(end, timeBase) - made->pts;
  made->flags = AV_PKT_FLAG_KEY;
  if (!settings.empty())
    SideData{AV_PKT_DATA_WEBVTT_SETTINGS, {settings.begin(), settings.end()}}.addTo(*made);
  return made;
}

std::vector<TextCue> cuesInWebVtt(ByteView file) {
  constexpr std::string_view kTimestampMap = "X-TIMESTAMP-MAP=";
  std::vector<TextCue> cues;
  int64_t shift = 0;
  for (std::string_view rest = textOf(file); !rest.empty();) {
    std::string_view line = takeLine(rest);
    if (line.starts_with(kTimestampMap)) shift = shiftIn(line.substr(kTimestampMap.size()));
    const size_t arrow = line.find("-->");
    if (arrow == std::string_view::npos) continue;
    const std::string_view after = trimmed(line.substr(arrow + 3));
    const std::string_view end = after.substr(0, after.find_first_of(" \t"));
    TextCue cue{webVttTime(line.substr(0, arrow)) + shift, webVttTime(end) + shift, "",
                std::string(trimmed(after.substr(end.size())))};
    while (!(line = takeLine(rest)).empty()) cue.text.append(cue.text.empty() ? "" : "\n").append(line);
    if (!cue.text.empty() && cue.end > cue.start) cues.push_back(std::move(cue));
  }
  std::ranges::stable_sort(cues, {}, &TextCue::start);
  return cues;
}

std::vector<TextCue> cuesInSample(std::string_view format, ByteView sample, int64_t start, int64_t end) {
  if (format == "wvtt") return cuesInBoxes(sample, start, end);
  // A document has the track's times, and shows only during its sample.
  std::vector<TextCue> cues = cuesInTtml(sample);
  for (TextCue& cue : cues) {
    cue.start = std::max(cue.start, start);
    cue.end = std::min(cue.end, end);
  }
  std::erase_if(cues, [](const TextCue& cue) { return cue.end <= cue.start; });
  return cues;
}

}  // namespace pxc::media
