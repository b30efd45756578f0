// Types on a display and reads its pixels, quickly enough to time them.
#pragma once

#include "tests/support/desktop.h"

struct _XDisplay;  // NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

namespace pxc::test {

class DisplayProbe : public NonCopyable {
 public:
  explicit DisplayProbe(const Desktop& desktop);
  ~DisplayProbe() override;

  int greenAt(int x, int y) const;
  void type(char letter) const;

 private:
  _XDisplay* display_;
};

}  // namespace pxc::test
