#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/table.hpp"
#include "sonde/spelling.hpp"

namespace sonde::io {

/// A column whose cells may follow either of two conventions, as "1,234" and "01/02/2024" may.
/// Any cell that reads only one way settles the column, the cells before it included; so a reader
/// keeps what each `read()` returns, in order, and passes it all to `finish()`.
class TwoWayColumn {
 public:
  /// Corrects the values read before the column was settled. Refuses a column that never was.
  /// `values` may lack those that were read while there were no doubts yet.
  template <typename Values>
  void finish(Values& values) {
    if (!second_way_wins()) return;
    for (const auto& [index, value] : second_readings_) {
      values[values.size() - (count_ - index)] = static_cast<typename Values::value_type>(value);
    }
  }

  bool has_had_doubts() const { return !second_readings_.empty(); }

 protected:
  enum class Way { kOpen, kFirst, kSecond };

  /// `fallback` is the way to take if nothing settles it; `question` is asked if there is none.
  TwoWayColumn(const TableReader& table, std::size_t column, Way way, Way fallback,
               std::string question)
      : table_(table),
        column_(column),
        way_(way),
        fallback_(fallback),
        question_(std::move(question)) {}

  const TableReader& table() const { return table_; }
  std::string_view cell() const { return table_[column_]; }
  bool is_first_way() const { return way_ == Way::kFirst; }

  /// Takes a cell that has one reading.
  double take(double value) {
    ++count_;
    return value;
  }
  double choose(std::optional<double> first, std::optional<double> second,
                std::string_view expected);

 private:
  bool second_way_wins() const;

  const TableReader& table_;
  std::size_t column_;
  Way way_;
  Way fallback_;
  std::string question_;
  std::size_t count_ = 0;
  std::vector<std::pair<std::size_t, double>> second_readings_;
  std::size_t first_doubt_line_ = 0;
  std::string first_doubt_;
};

/// Numbers with a decimal point or a decimal comma.
class NumberColumn : public TwoWayColumn {
 public:
  NumberColumn(const TableReader& table, std::size_t column, const Spelling& spelling);

  /// The current row's number; NaN if it is missing.
  double read();
};

/// Dates and times in the usual spellings, or Unix times.
class TimeColumn : public TwoWayColumn {
 public:
  TimeColumn(const TableReader& table, std::size_t column, const Spelling& spelling);

  /// The current row's time, in seconds since the Unix epoch; NaN if it is missing.
  double read();

  /// Also refuses a column of numbers that could all be a spreadsheet's dates.
  template <typename Times>
  void finish(Times& times) {
    refuse_possible_days();
    TwoWayColumn::finish(times);
  }

  /// As `finish`, for a table whose rows mostly follow the clock. Their order then settles the hour
  /// that comes twice when clocks go back.
  void finish_in_order(std::vector<double>& times);

 private:
  double read_number(double number);
  void refuse_possible_days() const;

  absl::TimeZone zone_;
  Spelling::TimeNumbers numbers_;
  std::size_t first_serial_line_ = 0;  // of a number that could be a spreadsheet's date
  bool saw_dates_ = false;
};

}  // namespace sonde::io
