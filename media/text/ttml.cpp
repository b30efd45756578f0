// Reads the text of a TTML document, such as IMSC or EBU-TT-D.
#include <algorithm>

#include "media/text/cues.h"
#include "media/text/lines.h"
#include "media/text/xml.h"

namespace pxc::media {
namespace {

constexpr int kMaxTtmlDepth = 32;

class TtmlReader {
 public:
  explicit TtmlReader(xml::Node root) {
    const auto rate = [root](const char* name, double otherwise) {
      return numberIn<double>(xml::attribute(root, name).value_or("")).value_or(otherwise);
    };
    std::string_view multiplier = xml::attribute(root, "frameRateMultiplier").value_or("1 1");
    const double numerator = numberIn<double>(takeUntil(multiplier, ' ')).value_or(1);
    frame_ = 1e6 / rate("frameRate", 30) / numerator * numberIn<double>(multiplier).value_or(1);
    tick_ = 1e6 / rate("tickRate", 1);
    readBlock(xml::child(root, "body"), 0, kMaxTextTime, 0);
  }

  std::vector<TextCue> cues;

 private:
  std::optional<int64_t> clockTime(std::string_view text) const {
    int64_t time = 0;
    for (const double unit : {3600e6, 60e6, 1e6, frame_}) {
      const std::optional<int64_t> field = text.empty() ? 0 : microsecondsIn(takeUntil(text, ':'), unit);
      if (!field) return std::nullopt;
      time += *field;
    }
    return time;
  }

  std::optional<int64_t> timeOf(xml::Node node, const char* name) const {
    const std::optional<std::string_view> text = xml::attribute(node, name);
    if (!text) return std::nullopt;
    std::optional<int64_t> time = text->find(':') != std::string_view::npos ? clockTime(*text) : std::nullopt;
    for (const auto& [metric, unit] : std::initializer_list<std::pair<std::string_view, double>>{
             {"ms", 1e3}, {"h", 3600e6}, {"m", 60e6}, {"s", 1e6}, {"f", frame_}, {"t", tick_}}) {
      if (!time && text->ends_with(metric))
        time = microsecondsIn(text->substr(0, text->size() - metric.size()), unit);
    }
    if (!time) fail(PXC_ERROR_FORMAT, "a TTML time is malformed");
    return time;
  }

  static void appendWords(std::string& text, std::string_view words) {
    for (const char letter : words) {
      if (std::isspace(static_cast<uint8_t>(letter)) == 0) {
        text += letter == '<'   ? "&lt;"
                : letter == '>' ? "&gt;"
                : letter == '&' ? "&amp;"
                                : std::string(1, letter);
      } else if (!text.empty() && text.back() != ' ' && text.back() != '\n') {
        text += ' ';
      }
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): its depth is limited
  static void appendInline(std::string& text, xml::Node parent, int depth) {
    for (const xml::Node node : parent.children()) {
      appendWords(text, node.value());
      if (xml::nameOf(node) == "span" && depth < kMaxTtmlDepth) appendInline(text, node, depth + 1);
      if (xml::nameOf(node) != "br") continue;
      if (text.ends_with(' ')) text.pop_back();
      // An empty line would end a WebVTT cue.
      if (!text.ends_with('\n')) text += '\n';
    }
  }

  // A paragraph whose times are all on its spans is a cue for each of them.
  // NOLINTNEXTLINE(misc-no-recursion): its depth is limited
  void readBlock(xml::Node node, int64_t parentStart, int64_t parentEnd, int depth) {
    const int64_t start = std::min(parentStart + timeOf(node, "begin").value_or(0), kMaxTextTime);
    const int64_t end = std::min({parentEnd, parentStart + timeOf(node, "end").value_or(kMaxTextTime),
                                  start + timeOf(node, "dur").value_or(kMaxTextTime)});
    const std::string_view name = xml::nameOf(node);
    const bool isTimedBySpans = end == kMaxTextTime && xml::attribute(xml::child(node, "span"), "begin");
    if (name == "span" || (name == "p" && !isTimedBySpans)) {
      std::string text;
      appendInline(text, node, depth);
      if (!trimmed(text).empty() && end > start) cues.push_back({start, end, std::string(trimmed(text))});
    } else if (depth < kMaxTtmlDepth && (name == "body" || name == "div" || name == "p")) {
      for (const xml::Node child : node.children()) readBlock(child, start, end, depth + 1);
    }
  }

  // These are in microseconds.
  double frame_;
  double tick_;
};

}  // namespace

std::vector<TextCue> cuesInTtml(ByteView file) {
  const auto document = xml::parse(file, pugi::parse_default | pugi::parse_ws_pcdata);
  if (xml::nameOf(document->document_element()) != "tt") fail(PXC_ERROR_FORMAT, "it is XML, and not TTML");
  std::vector<TextCue> cues = TtmlReader(document->document_element()).cues;
  std::ranges::stable_sort(cues, {}, &TextCue::start);
  return cues;
}

}  // namespace pxc::media
