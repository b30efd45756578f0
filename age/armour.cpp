#include "age/armour.h"

#include "age/base64.h"
#include "base/error.h"

namespace pxc::age {
namespace {

constexpr std::string_view kArmourEnd = "-----END AGE ENCRYPTED FILE-----";
constexpr size_t kLinesAtOnce = 1024;

class ArmourReader {
 public:
  explicit ArmourReader(BufferedSource& text) : text_(text) {
    if (nextLine() != kArmourBegin) refuse(fmt::format("is not {}", kArmourBegin));
  }

  size_t operator()(MutableBytes to) {
    size_t size = 0;
    while (size < to.size() && (taken_ < decoded_.size() || !hasEnded_)) {
      if (taken_ == decoded_.size()) decodeLines();
      const size_t step = sourceOf(ByteView(decoded_).subspan(taken_))(to.subspan(size));
      taken_ += step;
      size += step;
    }
    return size;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    fail(PXC_ERROR_AUTHENTICATION, "the armour is damaged: its line {} {}", lineNumber_, cause);
  }

  std::string_view nextLine() {
    std::string_view line = text_.line();
    ++lineNumber_;
    const bool isWhole = line.ends_with('\n');
    if (isWhole) line.remove_suffix(1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (isWhole && (line.ends_with(' ') || line.ends_with('\t'))) refuse("ends in white space");
    if (line.size() > kColumns) refuse(fmt::format("has more than {} columns", kColumns));
    if (!isWhole && line != kArmourEnd) fail(PXC_ERROR_TRUNCATED, "the file is cut off in its armour");
    return line;
  }

  void decodeLines() {
    const uint64_t firstLine = lineNumber_ + 1;
    std::string digits;
    while (!hasEnded_ && digits.size() < kLinesAtOnce * kColumns) {
      const std::string_view line = nextLine();
      hasEnded_ = line == kArmourEnd;
      if (hasEnded_) break;
      if (line.empty()) refuse("is empty");
      digits += line;
      hasEnded_ = line.size() < kColumns || line.ends_with('=');
      if (hasEnded_ && nextLine() != kArmourEnd)
        refuse(fmt::format("follows a short line, and is not {}", kArmourEnd));
    }
    if (hasEnded_) checkNothingFollows();
    std::optional<Bytes> bytes = fromBase64(digits, Padding::Required);
    if (!bytes) refuseDigits(digits, firstLine);
    decoded_ = std::move(*bytes);
    taken_ = 0;
  }

  void checkNothingFollows() {
    text_.skipBlanks();
    if (!text_.peek(1).empty()) refuse("ends it, but more text follows");
  }

  [[noreturn]] void refuseDigits(std::string_view digits, uint64_t firstLine) {
    lineNumber_ = firstLine;
    for (; digits.size() > kColumns && fromBase64(digits.substr(0, kColumns)); ++lineNumber_)
      digits.remove_prefix(kColumns);
    refuse("is not canonical base64");
  }

  BufferedSource& text_;
  uint64_t lineNumber_ = 0;
  Bytes decoded_;
  size_t taken_ = 0;
  bool hasEnded_ = false;
};

}  // namespace

Source withoutArmour(BufferedSource& text) { return ArmourReader(text); }

ArmourWriter::ArmourWriter(Sink sink) : sink_(std::move(sink)), text_(fmt::format("{}\n", kArmourBegin)) {}

void ArmourWriter::encode(size_t size) {
  const std::string digits = toBase64(ByteView(pending_).first(size), Padding::Required);
  for (size_t at = 0; at < digits.size(); at += kColumns) text_.append(digits, at, kColumns).push_back('\n');
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<ptrdiff_t>(size));
}

void ArmourWriter::write(ByteView bytes) {
  append(pending_, bytes);
  if (pending_.size() < kLinesAtOnce * kBytesPerLine) return;
  encode(pending_.size() / kBytesPerLine * kBytesPerLine);
  sink_(viewOf(text_));
  text_.clear();
}

void ArmourWriter::finish() {
  encode(pending_.size());
  sink_(viewOf(text_.append(kArmourEnd).append("\n")));
}

}  // namespace pxc::age
