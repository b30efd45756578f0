#include "media/manifest/dash.h"

#include "media/input_kind.h"
#include "media/manifest/dash_index.h"
#include "media/manifest/dash_values.h"
#include "media/text/lines.h"

namespace pxc::media {
namespace {

constexpr size_t kMaxAllRepresentations = 16384;

// A representation inherits these from its adaptation set.
std::string_view commonAttribute(xml::Node representation, const char* name) {
  const std::optional<std::string_view> own = xml::attribute(representation, name);
  return own ? *own : xml::attribute(representation.parent(), name).value_or("");
}

std::optional<std::string_view> propertyOf(xml::Node node, const char* element, std::string_view schemeEnd) {
  for (const xml::Node property : xml::children(node, element)) {
    if (xml::attribute(property, "schemeIdUri").value_or("").ends_with(schemeEnd))
      return xml::attribute(property, "value").value_or("");
  }
  return std::nullopt;
}

AVMediaType mediaTypeOf(xml::Node representation) {
  const std::string_view type = commonAttribute(representation, "mimeType");
  const std::string_view codecs = commonAttribute(representation, "codecs");
  const std::string_view content = commonAttribute(representation, "contentType");
  if (content == "audio" || type.starts_with("audio/")) return AVMEDIA_TYPE_AUDIO;
  // The profiles of TTML whose names end in i have images.
  if (type == "text/vtt" || type == "application/ttml+xml" || codecs == "wvtt" ||
      (codecs.starts_with("stpp") && !codecs.ends_with('i')))
    return AVMEDIA_TYPE_SUBTITLE;
  return content == "video" || type.starts_with("video/") ? AVMEDIA_TYPE_VIDEO : AVMEDIA_TYPE_DATA;
}

// The set's place stands in for a missing id.
TrackLabel labelOf(xml::Node set, AVMediaType kind, size_t place) {
  TrackLabel label{
      kind, manifestWord(xml::attribute(set, "id").value_or(fmt::format("#{}", place))),
      manifestWord(xml::attribute(set, "lang").value_or("")),
      manifestWord(xml::attribute(set, "label").value_or(trimmed(xml::child(set, "Label").text().get())))};
  for (const xml::Node role : xml::children(set, "Role")) {
    const std::string_view value = xml::attribute(role, "value").value_or("");
    label.isDefault = label.isDefault || (value == "main" && kind == AVMEDIA_TYPE_AUDIO);
    label.isForced = label.isForced || value == "forced-subtitle" || value == "forced_subtitle";
    if (value != "main") label.role = manifestWord(value);
  }
  return label;
}

// Sets that name each other all take the lowest of their ids.
std::string switchingGroupOf(xml::Node set, const std::string& id) {
  std::string_view others =
      propertyOf(set, "SupplementalProperty", "adaptation-set-switching:2016").value_or("");
  std::string_view lowest = id;
  while (!others.empty()) lowest = std::min(lowest, trimmed(takeUntil(others, ',')));
  return manifestWord(lowest);
}

void readProtection(xml::Node node, Representation& representation) {
  for (const xml::Node protection : xml::children(node, "ContentProtection")) {
    std::string digits = manifestWord(xml::attribute(protection, "default_KID").value_or(""));
    std::erase(digits, '-');
    const Bytes id = fromHex(digits).value_or(Bytes{});
    if (id.size() == sizeof(KeyId)) std::ranges::copy(id, representation.keyId.emplace().begin());
    if (const std::optional<Scheme> scheme = schemeNamed(xml::attribute(protection, "value").value_or("")))
      representation.scheme = scheme;
  }
}

class DashReader {
 public:
  explicit DashReader(const ResourceReader::Document& manifest)
      : context_{xml::parse(manifest.bytes), manifest.url, 0}, root_(context_.document->document_element()) {
    if (xml::nameOf(root_) != "MPD")
      fail(PXC_ERROR_FORMAT, "it is {}, and not a DASH manifest",
           describeInput(manifest.bytes).value_or("XML"));
  }

  Presentation read() {
    const std::optional<int64_t> duration = dash::durationOf(root_, "mediaPresentationDuration");
    Presentation presentation{"dash"};
    presentation.title =
        manifestWord(trimmed(xml::child(xml::child(root_, "ProgramInformation"), "Title").text().get()));
    if (xml::attribute(root_, "type") == "dynamic") {
      context_.availabilityStartTime = dash::dateOf(root_, "availabilityStartTime").value_or(0);
      presentation.availabilityStartTime = context_.availabilityStartTime;
      context_.timeShiftBufferDepth = dash::durationOf(root_, "timeShiftBufferDepth");
      context_.suggestedPresentationDelay = dash::durationOf(root_, "suggestedPresentationDelay").value_or(0);
      presentation.mayGainPeriods = !duration;
      presentation.updateUrl =
          resolveUrl(context_.manifestUrl, trimmed(xml::child(root_, "Location").text().get()));
    }
    const std::vector<xml::Node> periods = xml::children(root_, "Period");
    if (periods.size() > kMaxPeriods) fail(PXC_ERROR_LIMIT, "it has more than {} periods", kMaxPeriods);
    std::optional<int64_t> start = 0;
    for (const xml::Node& node : periods) {
      if (const std::optional<int64_t> own = dash::durationOf(node, "start")) start = own;
      // A live manifest may announce a period before it knows its start.
      if (!start && context_.availabilityStartTime) break;
      if (!start || *start >= kMaxTextTime) fail(PXC_ERROR_FORMAT, "it does not say when a period starts");
      context_.isLast = &node == &periods.back();
      const std::optional<int64_t> end =
          endOf(node, *start, context_.isLast ? duration : dash::durationOf((&node)[1], "start"));
      if (end != start) addPeriod(presentation, node, *start, end);
      start = end;
    }
    if (presentation.periods.empty()) fail(PXC_ERROR_FORMAT, "it has no video or audio");
    return presentation;
  }

 private:
  // `limit` is the next period's start, or the presentation's end.
  std::optional<int64_t> endOf(xml::Node period, int64_t start, std::optional<int64_t> limit) const {
    if (limit && *limit < start && !context_.isLast) fail(PXC_ERROR_FORMAT, "its periods are out of order");
    // A presentation on demand begins with its first period.
    if (limit && context_.isLast && !context_.availabilityStartTime)
      *limit += dash::durationOf(xml::child(root_, "Period"), "start").value_or(0);
    const std::optional<int64_t> duration = dash::durationOf(period, "duration");
    if (duration && (!limit || context_.isLast)) return start + *duration;
    if (duration) return std::min(start + *duration, *limit);
    return limit ? std::optional(std::max(*limit, start)) : std::nullopt;
  }

  void addPeriod(Presentation& presentation, xml::Node node, int64_t start, std::optional<int64_t> end) {
    context_.start = start;
    context_.duration = end ? std::optional(*end - start) : std::nullopt;
    const auto context = std::make_shared<const dash::PeriodContext>(context_);
    Period period{start, end.value_or(INT64_MAX)};
    const std::vector<xml::Node> sets = xml::children(node, "AdaptationSet");
    for (const xml::Node& set : sets) addSet(period, set, &set - sets.data(), context);
    std::ranges::stable_sort(period.sets, {}, [](const AdaptationSet& set) { return set.label.kind; });
    if (!period.sets.empty() && period.sets[0].label.kind != AVMEDIA_TYPE_SUBTITLE) {
      presentation.periods.push_back(std::move(period));
    } else if (const auto link = xml::attribute(node, "href");
               link && !link->ends_with("resolve-to-zero:2013")) {
      fail(PXC_ERROR_UNSUPPORTED, "a period is in another document (XLink), which is not followed");
    }
  }

  void addSet(Period& period, xml::Node node, size_t place,
              const std::shared_ptr<const dash::PeriodContext>& context) {
    const std::vector<xml::Node> representations = xml::children(node, "Representation");
    count_ += representations.size() + 1;
    if (count_ > kMaxAllRepresentations)
      fail(PXC_ERROR_LIMIT, "it has more than {} representations", kMaxAllRepresentations);
    // Trick mode is a few of the same pictures, for fast forward.
    if (representations.empty() || propertyOf(node, "EssentialProperty", "trickmode")) return;
    const AVMediaType kind = mediaTypeOf(representations[0]);
    const TrackLabel label = labelOf(node, kind, place);
    if (kind == AVMEDIA_TYPE_DATA || xml::attribute(representations[0], "dependencyId")) {
      return period.leftOut.push_back(
          fmt::format("the adaptation set {} ({})", label.id,
                      manifestWord(commonAttribute(representations[0], "mimeType"))));
    }
    Representation shared{.id = "", .group = switchingGroupOf(node, label.id)};
    readProtection(node, shared);
    AdaptationSet& set = period.add(label);
    for (const xml::Node& each : representations) {
      if (xml::attribute(each, "dependencyId")) continue;
      Representation representation = shared;
      representation.id = manifestWord(
          xml::attribute(each, "id").value_or(fmt::format("#{}.{}", place, &each - representations.data())));
      representation.bandwidth = dash::integerOf(each, "bandwidth").value_or(0);
      representation.codecs = manifestWord(commonAttribute(each, "codecs"));
      representation.size = {numberIn<uint16_t>(commonAttribute(each, "width")).value_or(0),
                             numberIn<uint16_t>(commonAttribute(each, "height")).value_or(0)};
      readProtection(each, representation);
      representation.readIndex = [context, each, kind](ResourceReader& reader) {
        return dash::readIndex(*context, each, kind == AVMEDIA_TYPE_SUBTITLE, reader);
      };
      set.add(std::move(representation));
    }
  }

  dash::PeriodContext context_;
  xml::Node root_;
  size_t count_ = 0;
};

}  // namespace

Presentation parseDash(const ResourceReader::Document& manifest) { return DashReader(manifest).read(); }

}  // namespace pxc::media
