// A request that is in one of the engine's slots.
#pragma once

#include "base/error.h"
#include "base/owned.h"

namespace pxc::vault {

class Job : public NonCopyable {
 public:
  virtual bool isDone() = 0;
  // Answers.
  virtual void finish() = 0;
  // For one that may never be done. It does nothing once the job has been answered.
  virtual void abandon(const Error& error) = 0;
};

}  // namespace pxc::vault
