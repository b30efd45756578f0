#include "base/key_file/json.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <utility>

#include "base/key_file/encoding.h"

namespace pxc {
namespace {

constexpr size_t kMaxJsonDepth = 32;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names the members of streams and handlers

// Unlike RapidJSON's own in-situ stream, this one tracks the line number and checks for the end.
class InSituStream {
 public:
  using Ch = char;

  explicit InSituStream(KeyText& text) : text_(&text), size_(text.rest.size()) {}

  char Peek() const { return static_cast<char>(text_->peek()); }
  char Take() { return static_cast<char>(text_->take()); }
  size_t Tell() const { return size_ - text_->rest.size(); }
  char* PutBegin() { return next_ = reinterpret_cast<char*>(text_->rest.data()); }
  void Put(char character) { *next_++ = character; }
  size_t PutEnd(const char* begin) const { return next_ - begin; }

  // This overloads RapidJSON's function, so that a key file's comments are allowed inside its JSON too.
  friend void SkipWhitespace(InSituStream& stream) {
    KeyText& text = *stream.text_;
    for (bool inComment = false; text.peek() != 0; text.take()) {
      const uint8_t next = text.peek();
      const bool startsComment = next == '#' || next == ';' || (next == '/' && text.peek(1) == '/');
      inComment = (inComment || startsComment) && !isLineEnd(next);
      if (!inComment && !isBlank(next)) return;
    }
  }

 private:
  KeyText* text_;
  size_t size_;
  char* next_ = nullptr;
};

class JsonKeyHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonKeyHandler> {
 public:
  JsonKeyHandler(const KeyText& text, const JsonKeyVisitor& visit) : text_(text), visit_(visit) {}

  bool Key(const char* name, size_t size, bool /*copy*/) {
    // memcmp would load the text that follows the name into a vector register.
    const auto isNamed = [&](std::string_view wanted) {
      return std::ranges::equal(std::string_view(name, size), wanted, [](char a, char b) { return a == b; });
    };
    member_ = isNamed("k") ? &open_.back().key : isNamed("kid") ? &open_.back().id : nullptr;
    return true;
  }
  bool String(const char* value, size_t size, bool /*copy*/) {
    if (member_ == nullptr) return true;
    if (*member_) text_.refuse(R"(an object has two "k" or two "kid" members)");
    *member_ = viewOf(value, size);
    return Default();
  }
  bool Default() {
    member_ = nullptr;
    return true;
  }

  bool StartObject() {
    if (open_.size() == kMaxJsonDepth)
      text_.refuse(fmt::format("the JSON is nested more than {} deep", kMaxJsonDepth));
    open_.emplace_back();
    return Default();
  }
  bool EndObject(size_t /*count*/) {
    const auto [id, key] = open_.back();
    open_.pop_back();
    if (key) visit_(id.value_or(ByteView()), *key);
    return true;
  }
  // An array is handled as an object with no members.
  bool StartArray() { return StartObject(); }
  bool EndArray(size_t count) { return EndObject(count); }

 private:
  struct Members {
    std::optional<ByteView> id;
    std::optional<ByteView> key;
  };

  const KeyText& text_;
  const JsonKeyVisitor& visit_;
  std::vector<Members> open_;
  std::optional<ByteView>* member_ = nullptr;  // where the next value goes, if it is a string
};

// NOLINTEND(readability-identifier-naming)

}  // namespace

void takeJsonKeys(KeyText& text, const JsonKeyVisitor& visit) {
  // The recursive parser uses no heap in situ, and the handler bounds its depth.
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseStopWhenDoneFlag |
                              rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
  InSituStream stream(text);
  JsonKeyHandler handler(text, visit);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, handler);
  if (!result.IsError()) return;
  if (text.rest.empty()) text.refuse("the JSON is cut off");
  text.refuse(fmt::format("the JSON is malformed: {}", rapidjson::GetParseError_En(result.Code())));
}

}  // namespace pxc
