// A protected file of any kind that we read.
#pragma once

#include <variant>

#include "media/cenc_reader.h"
#include "media/sealed_file.h"

namespace pxc::media {

class ProtectedFile {
 public:
  // The handler is for readers that find damage while they open the file.
  explicit ProtectedFile(const Location& location, const DamageHandler& onDamage = {})
      : ProtectedFile(std::make_unique<Source>(location), onDamage) {}
  explicit ProtectedFile(std::unique_ptr<Source> source, const DamageHandler& onDamage = {});

  // Calls `action` with the reader as its own type, so a kind that a caller leaves out does not compile.
  template <typename Action>
  decltype(auto) visit(Action&& action) const {
    return std::visit([&](const auto& reader) -> decltype(auto) { return action(*reader); }, reader_);
  }
  PacketReader& reader() const {
    return visit([](PacketReader& reader) -> PacketReader& { return reader; });
  }

 private:
  std::variant<std::unique_ptr<SealedReader>, std::unique_ptr<CencReader>> reader_;
};

}  // namespace pxc::media
