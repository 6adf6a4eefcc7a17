#pragma once

#include <stdexcept>

namespace sonde {

/// Wrong input or a wrong call: something the user can put right, and the message says how.
/// A failed probe or an unconverged fit is data, and a broken invariant is a std::logic_error.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace sonde
