// The recipients file that says who may log in. It is read again whenever it has changed.
#pragma once

#include <set>

#include "age/recipient.h"

namespace pxc::remote {

class Users {
 public:
  // Throws PXC_ERROR_WRONG_KEY unless it is a regular file with a recipient, and with no bad line.
  explicit Users(std::string path);

  // After the start, a bad line lists nobody and spoils no other. A file that cannot be read lists nobody.
  void refresh();
  bool lists(const age::Recipient& recipient) const { return recipients_.contains(recipient); }

 private:
  Bytes read() const;
  void complain(const std::string& problem);

  std::string path_;
  Bytes contents_;
  std::set<age::Recipient> recipients_;
  std::string problem_;
};

}  // namespace pxc::remote
