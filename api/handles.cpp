#include "api/handles.h"

namespace pxc::api {
namespace {

thread_local ErrorMessage errorMessage{};

}  // namespace

pxc_status recordFailure() noexcept { return describeCurrentException(errorMessage); }

void failPadding() {
  fail(PXC_ERROR_PADDING,
       "the padding is wrong: the key or IV is wrong, or the data was changed or never padded");
}

void failAuthentication() {
  fail(PXC_ERROR_AUTHENTICATION,
       "authentication failed: the key, IV or associated data is wrong, or the data was changed");
}

}  // namespace pxc::api

const char* pxc_error_message() { return pxc::api::errorMessage.data(); }
