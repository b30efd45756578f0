#include "base/c_boundary.h"

namespace pxc {

pxc_status describeCurrentException(ErrorMessage& message) noexcept {
  const auto describe = [&](pxc_status status, const char* text) {
    std::strncpy(message.data(), text, message.size() - 1);
    message.back() = 0;
    return status;
  };
  try {
    throw;
  } catch (const Error& error) {
    return describe(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return describe(PXC_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return describe(PXC_ERROR_INTERNAL, error.what());
  } catch (...) {
    return describe(PXC_ERROR_INTERNAL, "an unknown exception was thrown");
  }
}

void checkFlags(uint64_t flags, uint64_t known) {
  if ((flags & ~known) != 0) fail(PXC_ERROR_UNSUPPORTED, "a flag is set that this release lacks");
}

void checkStructSize(size_t size, size_t releasedSize) {
  // A larger size is more likely to be uninitialised than to come from a later release.
  constexpr size_t kMaxStructSize = 4096;
  if (size < releasedSize || size > kMaxStructSize)
    fail(PXC_ERROR_ARGUMENT, "struct_size is {}; set it to the struct's sizeof", size);
}

void checkUnknownFields(ByteView given, size_t knownSize) {
  if (std::ranges::any_of(given.subspan(knownSize), std::identity()))
    fail(PXC_ERROR_UNSUPPORTED, "the struct uses fields that this release lacks");
}

}  // namespace pxc
