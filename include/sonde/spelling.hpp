#pragma once

#include <string>

namespace sonde {

/// How a table spells numbers and dates. Needed only where its own cells do not tell.
struct Spelling {
  enum class Decimal { kDetect, kPoint, kComma };
  enum class DateOrder { kDetect, kDayFirst, kMonthFirst };
  enum class TimeNumbers { kDetect, kSeconds, kSpreadsheet };

  Decimal decimal = Decimal::kDetect;
  DateOrder date_order = DateOrder::kDetect;
  std::string timezone = "UTC";  ///< of times that give no offset, such as "Europe/Paris"
  TimeNumbers time_numbers = TimeNumbers::kDetect;
};

}  // namespace sonde
