// A request that is in one of the engine's slots.
#pragma once

#include "base/error.h"
#include "base/owned.h"

namespace pxc::vault {

class Job : public NonCopyable {
 public:
  virtual bool isDone() = 0;
  // Answers the request with the engine's results. Call it once isDone().
  virtual void finish() = 0;
  // Refuses the request of a job that may never finish. It does nothing once the request has been answered.
  virtual void abandon(const Error& error) = 0;
};

}  // namespace pxc::vault
