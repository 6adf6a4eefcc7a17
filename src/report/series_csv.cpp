#include "report/series_csv.hpp"

#include "io/output.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "report/series_words.hpp"

namespace sonde::report {

void write_series(const std::string& path, const Series& series) {
  io::Output output(path);
  output.print("{}{}\n", series.times.empty() ? "" : "time,", io::csv_cell(series.name));
  for (std::size_t at = 0; at < series.values.size(); ++at) {
    if (!series.times.empty()) output.print("{},", io::format_time(series.times[at]));
    output.print("{}\n", series.values[at]);
  }
  output.commit();
}

void write_site_series(const std::string& path, std::span<const SiteRegimes> sites,
                       Measure measure) {
  io::Output output(path);
  output.print("time,site,{}\n", word_for(measure));
  for (const SiteRegimes& site : sites) {
    const Series& series = site.series;
    const std::string name = io::csv_cell(series.name);
    for (std::size_t at = 0; at < series.values.size(); ++at) {
      output.print("{},{},{}\n", io::format_time(series.times[at]), name, series.values[at]);
    }
  }
  output.commit();
}

}  // namespace sonde::report
