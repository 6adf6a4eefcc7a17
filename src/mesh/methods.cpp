#include <fmt/format.h>

#include <array>
#include <string_view>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "mesh/causes/causes.hpp"
#include "mesh/paper/methods.hpp"
#include "mesh/sweep.hpp"
#include "sonde/estimator.hpp"

namespace sonde {
namespace {

struct MethodRow {
  std::string_view name;
  std::unique_ptr<mesh::Method> (*make)(const EstimatorOptions&);
};

constexpr std::array kMethods = {
    MethodRow{"causes", mesh::make_causes}, MethodRow{"sweep", mesh::make_sweep},
    MethodRow{"ewm", mesh::make_ewm},       MethodRow{"ssvd", mesh::make_ssvd},
    MethodRow{"tensor", mesh::make_tensor}, MethodRow{"mmmf", mesh::make_mmmf},
    MethodRow{"mmmfa", mesh::make_mmmfa},   MethodRow{"smf", mesh::make_smf},
    MethodRow{"smfa", mesh::make_smfa},
};

std::unique_ptr<mesh::Method> make_method(const EstimatorOptions& options) {
  for (const MethodRow& row : kMethods) {
    if (row.name == options.method) return row.make(options);
  }
  refuse("there is no method {}; expected one of {}", io::quoted(options.method),
         fmt::join(method_names(), ", "));
}

}  // namespace

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const MethodRow& row : kMethods) names.emplace_back(row.name);
  return names;
}

std::unique_ptr<Estimator> make_estimator(const EstimatorOptions& options) {
  return make_method(options);
}

std::unique_ptr<Estimator> restore_estimator(std::istream& in, const EstimatorOptions& options) {
  auto method = make_method(options);
  method->restore(in);
  return method;
}

}  // namespace sonde
