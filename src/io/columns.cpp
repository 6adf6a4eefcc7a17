#include "io/columns.hpp"

#include <cmath>
#include <limits>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::io {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

}  // namespace

double TwoWayColumn::choose(std::optional<double> first, std::optional<double> second,
                            std::string_view expected) {
  if (!first && !second) table_.refuse_cell(column_, expected);
  if (way_ == Way::kOpen && first.has_value() != second.has_value()) {
    way_ = first ? Way::kFirst : Way::kSecond;
  }
  if (way_ == Way::kOpen && *first != *second) {
    if (second_readings_.empty()) {
      first_doubt_line_ = table_.line_number();
      first_doubt_ = cell();
    }
    second_readings_.emplace_back(count_, *second);
  }
  const std::optional<double> chosen = way_ == Way::kSecond ? second : first;
  if (!chosen) table_.refuse_cell(column_, fmt::format("{} spelt like the others", expected));
  return take(*chosen);
}

bool TwoWayColumn::second_way_wins() const {
  const Way way = way_ == Way::kOpen ? fallback_ : way_;
  if (way == Way::kOpen && !second_readings_.empty()) {
    table_.refuse_line(first_doubt_line_, fmt::format("{} {}", quoted(first_doubt_), question_));
  }
  return way == Way::kSecond;
}

// Both enumerations of Spelling list "detect" and then the two ways, in the order of Way.

NumberColumn::NumberColumn(const TableReader& table, std::size_t column, const Spelling& spelling)
    : TwoWayColumn(table, column, static_cast<Way>(spelling.decimal),
                   // Semicolons are a sign that the comma was needed for something else.
                   table.separator() == ';' ? Way::kOpen : Way::kFirst,
                   "could have a decimal point or a decimal comma; "
                   "say which with --decimal point or --decimal comma") {}

double NumberColumn::read() {
  const std::string_view text = cell();
  if (const auto plain = parse_plain_number(text)) {
    if (is_first_way() || text.find('.') == std::string_view::npos) return take(*plain);
  }
  if (is_missing(text)) return take(kMissing);
  return choose(parse_number(text, '.'), parse_number(text, ','), "a number");
}

TimeColumn::TimeColumn(const TableReader& table, std::size_t column, const Spelling& spelling)
    : TwoWayColumn(table, column, static_cast<Way>(spelling.date_order), Way::kOpen,
                   "could have the day or the month first; "
                   "say which with --date-order day-first or --date-order month-first"),
      zone_(load_zone(spelling.timezone)),
      numbers_(spelling.time_numbers) {}

double TimeColumn::read_number(double number) {
  using Numbers = Spelling::TimeNumbers;
  if (numbers_ == Numbers::kSeconds || number <= 0) return unix_seconds(number);
  if (numbers_ == Numbers::kDetect) {
    const bool is_plausible_day = number > 32874 && number < 54789;  // 1990 to 2050
    if (!is_plausible_day) numbers_ = Numbers::kSeconds;
    if (first_serial_line_ == 0) first_serial_line_ = table().line_number();
    return unix_seconds(number);
  }
  if (number > 1e6)
    table().refuse_line(table().line_number(), "expected a spreadsheet's count of days");
  saw_dates_ = true;
  const absl::CivilSecond local = absl::CivilSecond(1899, 12, 30) + std::llround(number * 86400);
  return static_cast<double>(absl::ToUnixSeconds(absl::FromCivil(local, zone_)));
}

void TimeColumn::refuse_possible_days() const {
  if (numbers_ == Spelling::TimeNumbers::kDetect && first_serial_line_ > 0) {
    table().refuse_line(first_serial_line_,
                        "the times could count seconds, or days as a spreadsheet does; say which "
                        "with --time-numbers seconds or --time-numbers spreadsheet");
  }
}

void TimeColumn::finish_in_order(std::vector<double>& times) {
  finish(times);
  if (saw_dates_) unfold_repeated_hours(times, zone_);
}

double TimeColumn::read() {
  const std::string_view text = cell();
  if (const double time = parse_usual_date(text, zone_); !std::isnan(time)) {
    saw_dates_ = true;
    return take(time);
  }
  std::optional<double> number = parse_plain_number(text);
  if (!number) {
    const DateReadings date = parse_any_date(text, zone_);
    if (date.day_first || date.month_first) {
      saw_dates_ = true;
      return choose(date.day_first, date.month_first, "a date");
    }
    number = parse_number(text, '.');
    if (!number) number = parse_number(text, ',');
  }
  if (number && std::abs(unix_seconds(*number)) < 1e11) return take(read_number(*number));
  if (is_missing(text)) return take(kMissing);
  return choose(std::nullopt, std::nullopt, "a time, such as 2024-01-31T12:00:00Z or a Unix time");
}

}  // namespace sonde::io
