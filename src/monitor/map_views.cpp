#include "monitor/map_views.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <map>

#include "monitor/json_time.hpp"
#include "web/heat_map.hpp"

namespace sonde::monitor {
namespace {

using net::Json;

constexpr std::size_t kMostBlocks = 400;  // a side
constexpr std::size_t kMostPictures = 16;
constexpr std::size_t kMostCellsKept = 200'000'000;
constexpr std::string_view kByLabel = "label:";

web::Grid grid_of(const StoredRound& stored) {
  web::Grid grid(stored.endpoints.sources.size(), stored.endpoints.targets.size());
  std::ranges::transform(stored.cells, grid.marks.begin(), [](Cell cell) {
    static constexpr std::array kMarks = {web::kNoPair, web::kUnknown, web::kInferredOk,
                                          web::kInferredFail, web::kMaintenance};
    return kMarks.at(static_cast<std::size_t>(cell));
  });
  for (const Sample& sample : stored.samples) {
    if (sample.late || grid[sample.pair] == web::kMaintenance) continue;
    grid[sample.pair] = sample.failed() ? web::kMeasuredFail : web::kMeasuredOk;
  }
  return grid;
}

bool matches(const Endpoint& endpoint, const std::string& search) {
  if (search.find('=') == std::string::npos) {
    return absl::StrContains(absl::AsciiStrToLower(endpoint.name), absl::AsciiStrToLower(search));
  }
  return absl::EqualsIgnoreCase(endpoint.name, search) ||
         std::ranges::any_of(endpoint.labels, [&](const auto& label) {
           return absl::EqualsIgnoreCase(label.first + '=' + label.second, search);
         });
}

/// The sources or the targets that a window shows.
struct Axis {
  Axis(const net::Request& request, const std::string& side, const std::vector<Endpoint>& all,
       web::Positions order)
      : endpoints(all), found(std::move(order)) {
    const std::string search = request.parameter(side);
    std::erase_if(found, [&](std::uint32_t at) { return !matches(all[at], search); });
    const std::size_t wanted = request.count(side + "_count");
    count = wanted == 0 ? found.size() : std::min(wanted, found.size());
    first = std::min(request.count(side + "_first"), found.size() - count);
    const auto blocks = std::clamp<std::size_t>(request.count(side + "_blocks"), 1, kMostBlocks);
    step = std::max<std::size_t>((count + blocks - 1) / blocks, 1);
  }

  std::span<const std::uint32_t> shown() const { return std::span(found).subspan(first, count); }

  Json json(const std::string& label) const {
    Json names = Json::array();
    Json groups = Json::array();
    for (std::size_t at = 0; at < count; at += step) {
      const Endpoint& endpoint = endpoints[shown()[at]];
      names.push_back(endpoint.name);
      groups.push_back(endpoint.labels.contains(label) ? endpoint.labels.at(label) : "");
    }
    return {{"total", found.size()}, {"first", first}, {"count", count},
            {"step", step},          {"names", names}, {"groups", groups}};
  }

  const std::vector<Endpoint>& endpoints;
  web::Positions found;
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t step = 1;
};

}  // namespace

struct MapViews::Picture {
  Picture(std::string name, const StoredRound& stored)
      : mesh(std::move(name)),
        round(stored.round),
        endpoints(stored.endpoints),
        grid(grid_of(stored)) {
    for (const std::string& label : web::grouping_labels(endpoints)) {
      choices.push_back(std::string(kByLabel) + label);
    }
    choices.insert(choices.end(), {"name", "failures"});
  }

  static std::string label_of(const std::string& order) {
    return order.starts_with(kByLabel) ? order.substr(kByLabel.size()) : "";
  }

  const web::Order& in_order(const std::string& choice) {
    if (!orders.contains(choice)) {
      const web::Order order = web::order_by_label(endpoints, label_of(choice));
      orders[choice] = choice == "failures" ? web::order_by_failures(grid, order) : order;
    }
    return orders[choice];
  }

  std::string mesh;
  Round round;
  Endpoints endpoints;
  web::Grid grid;
  std::vector<std::string> choices;  // of order; the first is the default
  std::map<std::string, web::Order> orders;
};

MapViews::MapViews(std::string data_dir) : data_dir_(std::move(data_dir)) {}
MapViews::~MapViews() = default;

const History& MapViews::history() {
  if (!history_) history_.emplace(data_dir_);
  return *history_;
}

MapViews::Picture* MapViews::picture_of(const std::string& mesh, std::uint64_t round,
                                        const StoredRound* latest) {
  for (const auto& picture : pictures_) {
    if (picture->mesh == mesh && picture->round.number == round) return picture.get();
  }
  std::unique_ptr<Picture> picture;
  if (latest != nullptr && latest->round.number == round) {
    picture = std::make_unique<Picture>(mesh, *latest);
  } else {
    history().read_rounds(mesh, round, round, true, [&](const StoredRound& stored) {
      if (stored.closed) picture = std::make_unique<Picture>(mesh, stored);
    });
  }
  if (!picture) return nullptr;
  std::size_t cells = picture->grid.marks.size();
  const auto too_old = std::ranges::find_if(pictures_, [&](const auto& older) {
    return (cells += older->grid.marks.size()) > kMostCellsKept;
  });
  pictures_.resize(std::min<std::size_t>(too_old - pictures_.begin(), kMostPictures));
  return pictures_.emplace_front(std::move(picture)).get();
}

net::Response MapViews::window(const net::Request& request, const std::string& mesh,
                               const std::shared_ptr<const StoredRound>& latest) {
  // Just after a restart, the last round in the history is the one that is running.
  const std::uint64_t last =
      latest ? latest->round.number : std::max<std::uint64_t>(history().last_round(mesh), 1) - 1;
  std::uint64_t round = request.count("round");
  if (const auto time = static_cast<double>(request.count("time_ms")) / 1000; time > 0) {
    round = std::clamp<std::uint64_t>(history().round_at(mesh, time), 1, std::max(last, 1UL));
  }
  Json json = {{"first_round", history().first_round(mesh)}, {"last_round", last}};
  Picture* const picture = picture_of(mesh, round == 0 ? last : round, latest.get());
  json["round"] = round == 0 ? last : round;
  if (picture == nullptr) return {200, net::dump_json(json)};

  std::string choice = request.parameter("order");
  if (std::ranges::count(picture->choices, choice) == 0) choice = picture->choices.front();
  const web::Order& order = picture->in_order(choice);
  const Axis sources(request, "sources", picture->endpoints.sources, order.rows);
  const Axis targets(request, "targets", picture->endpoints.targets, order.columns);
  json["start"] = json_time(picture->round.start);
  json["tile"] = {{"orders", picture->choices},
                  {"order", choice},
                  {"sources", sources.json(Picture::label_of(choice))},
                  {"targets", targets.json(Picture::label_of(choice))},
                  {"cells", web::pack(web::shrink(picture->grid, sources.shown(), targets.shown(),
                                                  sources.step, targets.step))}};
  return {200, net::dump_json(json)};
}

}  // namespace sonde::monitor
