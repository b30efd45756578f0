#include "media/protected_file.h"

namespace pxc::media {

ProtectedFile::ProtectedFile(std::unique_ptr<Source> source, const DamageHandler& onDamage) {
  if (CencReader::recognises(*source)) {
    reader_ = std::make_unique<CencReader>(std::move(source), onDamage);
  } else {
    // This reader refuses whatever is not a sealed file, and says what it is.
    reader_ = std::make_unique<SealedReader>(std::move(source));
  }
}

}  // namespace pxc::media
