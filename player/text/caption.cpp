#include "player/text/caption.h"

#include "player/text/ass_text.h"

namespace pxc::player {
namespace {

// White with a black outline, and a twentieth of the picture's height.
constexpr const char* kCaptionHeader = R"([Script Info]
ScriptType: v4.00+
PlayResX: 640
PlayResY: 360
ScaledBorderAndShadow: yes

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, OutlineColour, ScaleX, ScaleY, BorderStyle, Outline, Alignment, MarginL, MarginR, MarginV
Style: Caption,sans-serif,18,&H00FFFFFF,&H00000000,100,100,1,1.5,9,10,10,8
)";

}  // namespace

bool Caption::render(std::string_view text, Size frame) {
  if (text != text_) {
    if (!renderer_) renderer_.emplace(kCaptionHeader, std::span<const media::Attachment>());
    renderer_->removeEndedBy(INT64_MAX);
    renderer_->add("0,0,Caption,,0,0,0,," + escapeForAss(text), 0, INT32_MAX);
    text_ = text;
  }
  return renderer_ && renderer_->render(frame, frame, 0);
}

}  // namespace pxc::player
